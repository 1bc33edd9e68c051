/* RSpec and minitest. A hook that every Ruby process loads reports on both, so the command can be
 * any that leads to them: rspec, rake, rails or ruby, under Bundler or not. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/formats/events.h"
#include "inspect/frameworks/call.h"
#include "inspect/project/index.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPTS "src/inspect/languages/ruby/runners/scripts/"
#define MOST_FILES_READ 200
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyz_"

static const char *read_in(const char *directory, const char *name)
{
    return project_read(path_join(directory, name)) ?: "";
}

static bool is_test_file(const char *path)
{
    return text_ends(path, "_test.rb") || text_ends(path, "_spec.rb") ||
           (text_ends(path, ".rb") && text_starts(path_base(path), "test_"));
}

static bool names_minitest(const char *text)
{
    return strstr(text, "minitest/") || strstr(text, "Minitest::") || strstr(text, "maxitest/") ||
           strstr(text, "rails/test_help") || strstr(text, "active_support/testing/autorun");
}

/* The framework of the tests in one of a project's folders, or NULL. */
static const char *framework_in(const char *directory, const char *folder)
{
    const char *tests = path_join(directory, folder);
    struct strings files = project_files_below(tests);
    size_t count = 0;
    bool has_specs = false, is_minitest = names_minitest(read_in(tests, "test_helper.rb")) ||
                                          names_minitest(read_in(tests, "helper.rb")) ||
                                          strstr(read_in(tests, "spec_helper.rb"), "minitest/");
    strings_each(path, &files) {
        if (!is_test_file(path))
            continue;
        has_specs |= text_ends(path, "_spec.rb");
        if (++count <= MOST_FILES_READ && !is_minitest)
            is_minitest = names_minitest(project_read(path) ?: "");
    }
    if (has_specs && text_equal(folder, "spec") &&
        (!is_minitest || project_has(path_join(directory, ".rspec"))))
        return "rspec";
    return count && is_minitest ? "minitest" : NULL;
}

/* The Rakefile's task that runs minitest, or NULL. */
static const char *test_task(const char *directory)
{
    const char *rakefile = read_in(directory, "Rakefile"), *call = strstr(rakefile, "TestTask.");
    if (strstr(rakefile, "Hoe.spec") ||
        (call && (strstr(rakefile, "task :test") || strstr(rakefile, "task test:"))))
        return "test";
    if (!call)
        return NULL;
    call += strlen("TestTask.");
    call += strspn(call, WORD_LETTERS);
    call += strspn(call, " (:'\"");
    const char *name = text_copy(call, strspn(call, WORD_LETTERS));
    if (text_is(name, "", "do", "test"))
        return "test";
    return strstr(rakefile, "namespace") || strstr(call, "TestTask.") ? NULL : name;
}

static const char *minitest_command(const char *directory, const char *folder)
{
    const char *task = test_task(directory);
    if (task)
        return text_format("rake %s", task);
    return text_format("ruby -Ilib -I%s -e 'Dir[\"%s/**/{test_*,*_test,*_spec}.rb\"].sort.each "
                       "{ |file| require File.expand_path(file) }'",
                       folder, folder);
}

static void detect_in(const char *directory, const cJSON *config,
                      struct suite_description_list *suites)
{
    /* Bundler writes its lockfile wherever it is in use. */
    bool is_bundled = project_has(path_join(directory, "Gemfile.lock")) ||
                      project_has(path_join(directory, "gems.locked")) ||
                      is_directory(path_join(directory, "vendor/bundle"));
    bool is_rails = project_has(path_join(directory, "bin/rails")) &&
                    project_has(path_join(directory, "config/application.rb"));
    const struct strings *folders = strings_of("spec", "test");
    strings_each(folder, folders) {
        const char *framework = framework_in(directory, folder);
        bool is_known = false;
        list_each(suite, suites)
            is_known |=
                text_equal(suite->framework, framework) && text_equal(suite->directory, directory);
        if (!framework || is_known)
            continue;
        bool is_rspec = text_equal(framework, "rspec");
        const char *command = text_format("%s%s", is_bundled ? "bundle exec " : "",
                                          is_rspec ? "rspec" : minitest_command(directory, folder));
        call_add_found(is_rails && !is_rspec ? "bin/rails test" : command, directory, config,
                       suites);
    }
}

static void detect_ruby(const cJSON *config, struct suite_description_list *suites)
{
    struct strings directories =
        call_directories(strings_of("Gemfile", "gems.rb", "Rakefile", ".rspec"), config);
    strings_add_unique(&directories, ".");
    strings_each(directory, &directories)
        detect_in(directory, config, suites);
}

static bool any_argument(const struct step *step, size_t first, const struct strings *starts)
{
    for (size_t i = first; i < step->command.words.count; i++)
        strings_each(start, starts)
            if (text_starts(step_word(step, i), start))
                return true;
    return false;
}

/* The framework that the step calls, or NULL. */
static const char *framework_called(const struct step *step)
{
    size_t at = text_is(path_base(step_word(step, 0)), "bundle", "bundler") &&
                        text_equal(step_word(step, 1), "exec")
                    ? 2
                    : 0;
    const char *program = path_base(step_word(step, at++));
    if (text_is(program, "rspec", "minitest"))
        return program;
    if (!text_is(program, "rake", "rails", "ruby"))
        return NULL;
    const char *specs = framework_in(step->directory, "spec");
    const char *tests = framework_in(step->directory, "test");
    if (any_argument(step, at, strings_of("spec", "rspec", "./spec", "-Ispec", "-Ilib:spec")))
        return specs ?: tests;
    bool is_default = text_equal(program, "rake") && !*step_word(step, at);
    const char *task = text_equal(program, "rake") ? test_task(step->directory) : NULL;
    if (is_default || any_argument(step, at,
                                   strings_of("test", "./test", "-Itest", "-Ilib:test", "default",
                                              task ?: "test")))
        return tests ?: specs;
    return NULL;
}

static bool adopt_ruby(const struct step *step, bool last_resort, const cJSON *config,
                       struct suite_description_list *suites)
{
    (void)config;
    const char *framework = last_resort ? NULL : framework_called(step);
    if (framework)
        call_add_suite(suites, framework, "ruby", step);
    return framework;
}

static bool plan_ruby(struct plan *plan, struct error *err)
{
    const struct plan_request *request = plan->request;
    struct buffer settings = {0};
    buffer_format(&settings, "reports %s\ntop %s\n", request->reports,
                  path_from(plan->directory, "."));
    if (request->planted_test)
        buffer_format(&settings, "planted %s\n", request->planted_test);
    if (request->fail_fast)
        buffer_add_text(&settings, "fail_fast yes\n");
    strings_each(id, &request->only)
        buffer_format(&settings, "only %s\n", text_substitute(id, "\n", " "));
    strings_each(file, &request->files)
        if (*file)
            buffer_format(&settings, "file %s\n", text_substitute(file, "\n", " "));
    const char *path = NULL;
    const struct strings *scripts =
        strings_of("testcell_hook.rb", "testcell_journal.rb", "testcell_rspec.rb",
                   "testcell_minitest.rb", "ruby.sh");
    strings_each(name, scripts)
        if (!plan_add_script(plan, text_format(SCRIPTS "%s", name), &path, err))
            return false;
    strings_add_all(&plan->argv, "sh", path);
    call_plan(plan);
    plan->planted = request->planted_test;
    return plan_add_support(plan, "settings", settings.data, &path, err);
}

static const char *missing_gem(const char *message)
{
    const char *name = call_word_after(
        message, strings_of("cannot load such file -- ", "Could not find gem ", "can't find gem ",
                            "command not found: ", "Could not find "));
    if (!name && strstr(message, ": not found"))
        name = call_word_after(message, strings_of("exec: "));
    if (!name || strchr("./", *name) || project_files_named(text_format("%s.rb", name)).count ||
        project_files_below(path_join("lib", text_copy(name, strcspn(name, "/")))).count)
        return NULL;
    return text_copy(name, strcspn(name, ":"));
}

/* Ruby gives the cause first, and then a stack that is mostly its own. */
static const char *without_frames(const char *output)
{
    struct strings lines = text_split(output, '\n'), kept = {0};
    strings_each(line, &lines)
        if (!text_starts(line, "\tfrom ") &&
            !(strchr("/<", *line) && text_ends(line, "'") && !strstr(line, "': ")))
            strings_add(&kept, line);
    return text_last_lines(strings_join(&kept, "\n"), 10);
}

static bool read_ruby(struct results *results, struct error *err)
{
    (void)err;
    bool began = events_read(results, &(struct event_dialect){.missing = missing_gem});
    events_discount_planted(results);
    if (!began && results->exit_code) {
        results->run.output = without_frames(*results->errors ? results->errors : results->out);
        results->run.missing = missing_gem(results->run.output);
    }
    /* Rake has one status for every failure, but prints the one that it hides. */
    const char *inner =
        call_word_after(results->errors, strings_of("Command failed with status ("));
    if (inner && results->exit_code && results->run.running.id)
        results->run.exit_code = (int)strtol(inner, NULL, 10);
    /* A task may turn out to run something else. */
    results->reply->exit_status_only = !began && !results->exit_code;
    return true;
}

static bool redirects_runner(const struct changed_file *file)
{
    struct strings lines = text_split(file->after.text, '\n');
    strings_each(line, &lines)
        if ((strstr(line, "rspec") || strstr(line, "minitest")) &&
            (strstr(line, "path") || strstr(line, "git") || strstr(line, "source")) &&
            !strstr(file->before.text, line))
            return true;
    return false;
}

static void pin_ruby(const struct suite_description *suite, const struct change_set *changes,
                     const struct changed_file *file, struct pin *pin)
{
    (void)suite, (void)changes;
    const char *name = path_base(file->path);
    if (text_is(name, "Gemfile", "gems.rb"))
        pin->replaces_runner |= redirects_runner(file);
    else if (text_equal(name, ".rspec-local"))
        pin->kind = PIN_RUNNER;
    else
        pin->replaces_runner |= call_is_vendored_tool(file->path, strings_of("rspec", "minitest"));
}

static const struct framework rspec_framework = {
    .name = "rspec",
    .detect = detect_ruby,
    .adopt = adopt_ruby,
    .plan = plan_ruby,
    .read_results = read_ruby,
    .pin = pin_ruby,
};

/* RSpec's entry finds and adopts the suites of both. */
static const struct framework minitest_framework = {
    .name = "minitest",
    .plan = plan_ruby,
    .read_results = read_ruby,
    .pin = pin_ruby,
};

const struct framework *const ruby_frameworks[] = {&rspec_framework, &minitest_framework, NULL};
