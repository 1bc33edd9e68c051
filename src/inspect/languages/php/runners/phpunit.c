/* Finds PHPUnit's suites, and plans their runs. */
#include "inspect/languages/php/runners/phpunit.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/call.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"

#include <string.h>

#define SCRIPTS "src/inspect/languages/php/runners/scripts/"
#define MOST_IMPORTS 20
#define DEEPEST_SCRIPT 8
#define MOST_STEPS 200

static const cJSON *composer_file(const char *directory)
{
    return project_read_json(path_join(directory, "composer.json"));
}

/* A script is one command or a list of them. */
static struct strings script_commands(const char *directory, const char *name)
{
    const cJSON *scripts = json_get(composer_file(directory), "scripts");
    struct strings commands = json_strings(scripts, name);
    if (json_text(scripts, name, NULL))
        strings_add(&commands, json_text(scripts, name, NULL));
    return commands;
}

/* Returns false for a script that only Composer can run. */
static bool add_script(const char *name, struct step caller, struct steps *steps)
{
    struct strings commands = script_commands(caller.directory, name);
    if (!commands.count || caller.scripts.count >= DEEPEST_SCRIPT || steps->count > MOST_STEPS)
        return false;
    caller.scripts = strings_concat(&caller.scripts, strings_of(name));
    caller.origins =
        strings_concat(&caller.origins,
                       strings_of(text_format("/%s#scripts#%s",
                                              path_join(caller.directory, "composer.json"), name)));
    strings_each(command, &commands) {
        if (text_equal(command, "Composer\\Config::disableProcessTimeout"))
            continue;
        command += text_starts(command, "@php ");
        if (*command == '@' ? !add_script(command + 1, caller, steps)
                            : strstr(command, "::") && !strchr(command, ' '))
            return false;
        if (*command != '@') {
            struct steps more = steps_parse(command, &caller);
            steps_extend(steps, &more);
        }
    }
    return true;
}

static struct steps expand_composer(const struct steps *steps)
{
    struct steps expanded = {0};
    list_each(step, steps) {
        size_t at = text_is(step_word(step, 1), "run", "run-script") ? 2 : 1;
        struct steps inner = {0};
        struct step caller = *step;
        caller.environment =
            strings_concat(&step->environment, strings_of("PATH=\"$PWD/vendor/bin:$PATH\""));
        if (text_equal(step_word(step, 0), "composer") && step->command.words.count == at + 1 &&
            add_script(step_word(step, at), caller, &inner))
            steps_extend(&expanded, &inner);
        else
            list_push(&expanded, *step);
    }
    return expanded;
}

static bool is_phpunit(const char *word)
{
    return text_is(path_base(word), "phpunit", "phpunit.phar", "simple-phpunit");
}

/* Whether the project's `test` script is one that leads straight to PHPUnit. */
static bool script_calls_phpunit(const struct steps *steps)
{
    list_each(step, steps)
        if (is_phpunit(step_word(step, text_equal(step_word(step, 0), "php"))))
            return true;
    return false;
}

static void detect_phpunit(const cJSON *config, struct suite_description_list *suites)
{
    struct strings directories = call_directories(
        strings_of("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "composer.json"), config);
    strings_each(directory, &directories) {
        const cJSON *wanted = json_get(composer_file(directory), "require-dev");
        bool is_configured = glob_paths(path_join(directory, "phpunit.*xml*"), 0).count;
        const char *tests = is_directory(path_join(directory, "tests")) ? "tests" : "test";
        struct steps called = steps_parse("composer test", &(struct step){.directory = directory});
        struct steps script = expand_composer(&called);
        /* A monorepo's packages repeat the tests that its top runs. Pest only looks like PHPUnit.
         */
        if (call_has_suite(suites, "phpunit", directory) || json_get(wanted, "pestphp/pest"))
            continue;
        if (script_calls_phpunit(&script))
            suites_of_steps(&script, config, suites);
        else if (is_configured)
            call_add_found("phpunit", directory, config, suites);
        else if (json_get(wanted, "phpunit/phpunit") && is_directory(path_join(directory, tests)))
            call_add_found(text_format("phpunit %s", tests), directory, config, suites);
    }
}

/* Sorts the arguments: the planted test's run takes those that set PHPUnit up, and no others. */
static void sort_arguments(const struct step *step, size_t first, struct strings *all,
                           struct strings *setup)
{
    for (size_t i = first; i < step->command.words.count; i++) {
        const char *word = step_word(step, i), *option = text_copy(word, strcspn(word, "="));
        bool is_report = text_is(option, "--log-junit", "--log-teamcity", "--coverage-clover",
                                 "--coverage-html", "--coverage-xml", "--coverage-php",
                                 "--coverage-cobertura", "--coverage-crap4j");
        bool sets_up =
            text_is(option, "-c", "--configuration", "--bootstrap", "--include-path", "-d");
        const char *spelled = step->command.spelled.items[i];
        if ((is_report || sets_up) && !strchr(word, '=') && i + 1 < step->command.words.count)
            spelled = text_format("%s %s", spelled, step->command.spelled.items[++i]);
        /* Current versions warn of an option that is given twice. */
        bool is_ours = text_is(option, "--colors", "--no-coverage", "--coverage-text") ||
                       text_starts(word, "--stop-on-");
        if (!is_report && !is_ours)
            strings_add(all, spelled);
        if (sets_up || text_equal(word, "--no-configuration"))
            strings_add(setup, spelled);
    }
}

static bool adopt_phpunit(const struct step *step, bool last_resort, const cJSON *config,
                          struct suite_description_list *suites)
{
    (void)config;
    size_t at = text_equal(path_base(step_word(step, 0)), "php");
    while (at && text_starts(step_word(step, at), "-d"))
        at += text_equal(step_word(step, at), "-d") ? 2 : 1;
    if (last_resort || !is_phpunit(step_word(step, at)))
        return false;
    struct strings all = {0}, setup = {0}, php = {step->command.spelled.items, at};
    struct suite_description *suite = call_add_suite(suites, "phpunit", "php", step);
    sort_arguments(step, at + 1, &all, &setup);
    json_set_text(suite->own, "php", strings_join(&php, " "));
    json_set_text(suite->own, "program", step_word(step, at));
    json_set_text(suite->own, "arguments", strings_join(&all, " "));
    json_set_text(suite->own, "setup", strings_join(&setup, " "));
    strings_add_all(&suite->tools, "phpunit", "composer");
    return true;
}

/* The project's own PHPUnit comes before any other. */
static const char *program_of(const struct plan *plan)
{
    const char *program = json_text(plan->suite->own, "program", "phpunit");
    const char *php = json_text(plan->suite->own, "php", "");
    const char *own = path_join("vendor/bin", program);
    if (!strchr(program, '/') && file_exists(path_join(plan->directory, own)))
        program = own;
    return text_trim(text_format("%s %s", php, text_shell_word(program)));
}

/* The report changes odd bytes in the name of a data set, and we shorten long ones. */
static bool is_plain_name(const char *id)
{
    for (const char *at = id; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '?')
            return false;
    return text_ends(id, "\"") || !strchr(id, '"');
}

static const char *filter_of(const struct plan_request *request, bool by_data_set)
{
    struct strings patterns = {0};
    strings_each(id, &request->only) {
        const char *set = strstr(id, " with data set ");
        bool is_exact = set && by_data_set && is_plain_name(id);
        const char *name = is_exact ? id : text_copy(id, strcspn(id, " "));
        strings_add(&patterns,
                    text_format("^%s%s", call_quote_pattern(name), is_exact ? "$" : "( |$)"));
    }
    strings_each(path, &request->files)
        strings_add(&patterns, text_format("\\b%s::", call_quote_pattern(stem_of(path))));
    patterns = strings_distinct(patterns);
    const char *any = text_substitute(strings_join(&patterns, "|"), "/", "\\/");
    if (strlen(any) > LONGEST_PATTERN)
        return by_data_set ? filter_of(request, false) : "";
    return *any ? text_format(" --filter %s", text_shell_word(text_format("/%s/", any))) : "";
}

static bool add_planted_test(struct plan *plan, const char **path, struct error *err)
{
    const char *name = text_format("Z%sTest", plan->request->planted_test);
    struct strings sources = {0};
    strings_each(source, &plan->request->planted_imports)
        if (text_ends(source, ".php") && sources.count < MOST_IMPORTS)
            strings_add(&sources, path_from(plan->directory, source));
    const char *text =
        text_substitute(embedded_find(SCRIPTS "PlantedTest.php")->content, "PlantedTest", name);
    plan->planted = true;
    return plan_add_support(plan, "sources", strings_join(&sources, "\n"), path, err) &&
           plan_add_support(plan, text_format("%s.php", name), text, path, err);
}

/* Composer's list of classes is output of the source, and may be missing or stale. */
static bool needs_autoloader(const char *directory)
{
    const cJSON *composer = composer_file(directory);
    if (!file_exists(path_join(directory, "vendor/autoload.php")))
        return composer;
    return file_exists(path_join(directory, "vendor/composer/installed.json")) &&
           (json_get(json_get(composer, "autoload"), "classmap") ||
            json_get(json_get(composer, "autoload-dev"), "classmap"));
}

static bool plan_phpunit(struct plan *plan, struct error *err)
{
    const struct plan_request *request = plan->request;
    const char *script = NULL, *planted = NULL, *program = program_of(plan);
    if (!plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "phpunit.sh", &script, err) ||
        (request->planted_test && !add_planted_test(plan, &planted, err)))
        return false;
    const char *arguments = json_text(plan->suite->own, "arguments", "");
    const char *filter = strstr(arguments, "--filter") ? "" : filter_of(request, true);
    /* Old versions take no option after a path. */
    const char *tests = text_format("%s \"$@\"%s%s %s", program, filter,
                                    request->fail_fast ? " --stop-on-failure" : "", arguments);
    const char *plant =
        planted ? text_format("%s \"$@\" %s %s", program, json_text(plan->suite->own, "setup", ""),
                              text_shell_word(planted))
                : "";
    strings_add_all(&plan->argv, "sh", script, request->reports,
                    needs_autoloader(plan->directory) ? "yes" : "", tests, plant);
    return true;
}

static void pin_phpunit(const struct suite_description *suite, const struct change_set *changes,
                        const struct changed_file *file, struct pin *pin)
{
    (void)changes;
    if (text_equal(path_base(file->path), "phpunit.dist.xml") ||
        (text_ends(file->path, ".xml") &&
         strstr(json_text(suite->own, "setup", ""), path_base(file->path))))
        *pin = (struct pin){.kind = PIN_RUNNER};
    pin->replaces_runner |= call_is_vendored_tool(file->path, strings_of("phpunit", "sebastian")) ||
                            (project_is_vendored(file->path) && is_phpunit(file->path));
}

static const struct framework phpunit_framework = {
    .name = "phpunit",
    .detect = detect_phpunit,
    .adopt = adopt_phpunit,
    .expand = expand_composer,
    .plan = plan_phpunit,
    .read_results = phpunit_read_results,
    .pin = pin_phpunit,
};

const struct framework *const php_frameworks[] = {&phpunit_framework, NULL};
