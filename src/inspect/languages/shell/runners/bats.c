/* Bats, read through the stream that it gives its formatters. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/call.h"
#include "inspect/languages/language.h"
#include "inspect/project/index.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPTS "src/inspect/languages/shell/runners/scripts/"
#define LONGEST_DIAGNOSIS (2 * KIB)

extern const struct language shell_language;

/* Projects keep Bats and its libraries among their tests, and those have tests of their own. */
static bool is_in_bats(const char *path)
{
    for (const char *at = path_parent(path); !text_equal(at, "."); at = path_parent(at))
        if (project_has(path_join(at, "bin/bats")) ||
            (text_starts(path_base(at), "bats-") && project_has(path_join(at, "load.bash"))))
            return true;
    return false;
}

static struct strings test_files(const char *directory)
{
    struct strings files = {0}, all = project_files_below(directory);
    strings_each(path, &all)
        if (text_ends(path, ".bats") && !project_is_foreign(path) && !is_in_bats(path))
            strings_add(&files, path);
    return files;
}

static const char *own_bats(void)
{
    struct strings paths = project_files_named("bats");
    strings_each(path, &paths)
        if (text_ends(path, "/bin/bats"))
            return path;
    return file_exists("node_modules/.bin/bats") ? "node_modules/.bin/bats" : "bats";
}

static void detect_bats(const cJSON *config, struct suite_description_list *suites)
{
    /* Beside another language's suite, such tests mostly need a built program or a service. */
    list_each(suite, suites)
        if (text_equal(suite->directory, "."))
            return;
    struct strings files = test_files("."), directories = {0};
    strings_each(path, &files)
        strings_add(&directories, text_shell_word(path_parent(path)));
    directories = strings_distinct(directories);
    if (directories.count)
        call_add_found(
            text_format("%s %s", text_shell_word(own_bats()), strings_join(&directories, " ")), ".",
            config, suites);
}

static bool adopt_bats(const struct step *step, bool last_resort, const cJSON *config,
                       struct suite_description_list *suites)
{
    (void)config;
    const char *program = step_word(step, 0);
    if (last_resort || !text_equal(path_base(program), "bats"))
        return false;
    struct suite_description *suite = call_add_suite(suites, "bats", "bash", step);
    /* The planted test copies the set-up of one of the files that the command names. */
    struct strings files = test_files(step->directory);
    for (size_t i = 1; i < step->command.words.count && !json_get(suite->own, "sample"); i++) {
        const char *named = path_normalise(path_join(step->directory, step_word(step, i)));
        strings_each(path, &files)
            if (!json_get(suite->own, "sample") &&
                (path_within(path, named) || path_matches(text_format("/%s", named), path)))
                json_set_text(suite->own, "sample", path);
    }
    return true;
}

/* All that stands before the file's first test, if that is whole in itself. */
static const char *preamble_of(const char *path)
{
    const char *text = project_read(path) ?: "", *first = strstr(text, "\n@test");
    struct syntax syntax;
    struct error ignored;
    if (!first || text_starts(text, "@test"))
        return "";
    text = text_copy(text, (size_t)(first - text) + 1);
    bool is_whole = syntax_parse(&shell_language, text, strlen(text), &syntax, &ignored) &&
                    !ts_node_has_error(syntax.root);
    return is_whole && !strstr(text, "@test") ? text : "";
}

/* Its name has another extension, so that only our argument makes Bats run it. */
static bool plant_test(struct plan *plan, const char *sample, struct error *err)
{
    const char *letters = plan->request->planted_test;
    const char *path = path_join(path_parent(sample), text_format("zz%s.test", letters));
    strings_add(&plan->argv, path_from(plan->directory, path));
    plan->planted = true;
    return plan_plant(plan, path,
                      text_format("%s\n@test \"%s\" {\n  run false\n  [ \"$status\" -eq 0 ]\n}\n",
                                  preamble_of(sample), letters),
                      err);
}

/* Bats matches a title as it is written, so one that it expands cannot be chosen. */
static const char *filter_of(const struct plan *plan)
{
    struct strings titles = {0};
    strings_each(id, &plan->request->only) {
        const char *title = strstr(id, "::");
        const char *text = title ? project_read(text_copy(id, (size_t)(title - id))) : NULL;
        if (!text || !strstr(text, text_format("@test \"%s\"", title + 2)))
            return NULL;
        strings_add(&titles, call_quote_pattern(title + 2));
    }
    if (!titles.count || plan->request->files.count)
        return NULL;
    if (plan->planted)
        strings_add(&titles, plan->request->planted_test);
    const char *filter = text_format("^(%s)$", strings_join(&titles, "|"));
    return strlen(filter) <= LONGEST_PATTERN ? filter : NULL;
}

static bool plan_bats(struct plan *plan, struct error *err)
{
    const char *script = NULL, *sample = json_text(plan->suite->own, "sample", NULL);
    if (!plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "bats.sh", &script, err))
        return false;
    strings_add_all(&plan->argv, "sh", script, plan->request->reports);
    call_plan(plan);
    strings_add_all(&plan->argv, "--timing", "--formatter", "cat");
    if (plan->request->planted_test && sample && !plant_test(plan, sample, err))
        return false;
    const char *filter = filter_of(plan);
    if (filter)
        strings_add_all(&plan->argv, "--filter", filter);
    return true;
}

struct reader {
    struct results *results;
    const char *start, *file;
    const char *begun;        /* the title of the test that is running */
    struct test_result point; /* held back until its diagnosis has been read */
    struct buffer diagnosis;
};

static struct test_result test_titled(const struct reader *reader, const char *title)
{
    const char *id = reader->file ? text_format("%s::%s", reader->file, title) : title;
    const char *key = text_format("%s::%s", path_base(reader->file ?: ""), title);
    return (struct test_result){.id = id, .file = reader->file, .name = title, .key = key};
}

static void flush_point(struct reader *reader)
{
    if (reader->point.status == TEST_FAILED)
        reader->point.message =
            text_substitute(text_trim(buffer_text(&reader->diagnosis)), ".bats, line ", ".bats:");
    if (reader->point.id)
        results_add_test(reader->results, &reader->point);
    reader->point = (struct test_result){0};
    reader->diagnosis = (struct buffer){.limit = LONGEST_DIAGNOSIS};
}

static const char *after_number(const char *text)
{
    text += strspn(text, "0123456789");
    return text + (*text == ' ');
}

/* `TITLE in 12ms # skip REASON`. A failed set-up has a point that no test began. */
static void read_point(struct reader *reader, const char *text, bool ok)
{
    flush_point(reader);
    const char *title = reader->begun && text_starts(text, reader->begun) ? reader->begun : NULL;
    if (!title) {
        const char *end = strstr(text, " # skip") ?: text + strlen(text);
        title = text_copy(text, (size_t)(end - text));
        char *time = strrchr(title, ' ');
        if (time && time - title > 3 && text_starts(time - 3, " in ") && text_ends(time, "ms"))
            time[-3] = '\0';
    }
    const char *rest = text + strlen(title);
    reader->point = test_titled(reader, title);
    reader->point.status = !ok ? TEST_FAILED : strstr(rest, " # skip") ? TEST_SKIPPED : TEST_PASSED;
    reader->point.timed = text_starts(rest, " in ");
    reader->point.ms = reader->point.timed ? strtod(rest + strlen(" in "), NULL) : 0;
    reader->results->run.entries++;
    reader->begun = NULL;
}

static void read_line(struct reader *reader, const char *line)
{
    struct run_part *run = &reader->results->run;
    if (text_starts(line, "1..") && !run->declares) {
        run->declares = true;
        run->declared = strtoul(line + strlen("1.."), NULL, 10);
    } else if (text_starts(line, "suite ")) {
        reader->file = call_local_path(reader->start, reader->results, line + strlen("suite "));
    } else if (text_starts(line, "begin ")) {
        flush_point(reader);
        reader->begun = after_number(line + strlen("begin "));
        run->running = test_titled(reader, reader->begun);
        strings_add(&run->collected, run->running.id);
    } else if (text_starts(line, "ok ") || text_starts(line, "not ok ")) {
        read_point(reader, after_number(strstr(line, "ok ") + strlen("ok ")), *line == 'o');
        run->running = (struct test_result){0};
    } else if (*line == '#') {
        buffer_format(&reader->diagnosis, "%s\n", line + 1 + (line[1] == ' '));
    }
}

static bool read_bats(struct results *results, struct error *err)
{
    (void)err;
    struct run_part *run = &results->run;
    struct reader reader = {results, text_trim(results_read(results, "start").data),
                            .diagnosis.limit = LONGEST_DIAGNOSIS};
    struct buffer stream = results_read(results, "stream");
    struct strings lines = text_split(text_valid_utf8(stream.data, stream.length), '\n');
    strings_each(line, &lines)
        read_line(&reader, line);
    flush_point(&reader);
    run->ended = run->declares;
    if (!run->declares && results->exit_code == 127)
        run->missing = "bats";
    return true;
}

static void pin_bats(const struct suite_description *suite, const struct change_set *changes,
                     const struct changed_file *file, struct pin *pin)
{
    (void)suite, (void)changes;
    pin->replaces_runner |= is_in_bats(file->path);
}

static const struct framework bats_framework = {
    .name = "bats",
    .detect = detect_bats,
    .adopt = adopt_bats,
    .plan = plan_bats,
    .read_results = read_bats,
    .pin = pin_bats,
};

const struct framework *const shell_frameworks[] = {&bats_framework, NULL};
