/* Reads what Cargo said of the build, and what each test binary left. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/rust/runners/cargo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LIBTEST_FAILED 101

struct reader {
    struct results *results;
    const char *directory; /* the suite's, as the run saw it */
    struct map packages;   /* by a crate's name, its directory */
    struct map binaries;   /* those that Cargo built, by their names */
    bool built, failed;
};

static const char *report_of(const struct reader *reader, const char *binary, const char *kind)
{
    return results_read(reader->results, text_format("%s.%s", path_base(binary), kind)).data;
}

static const char *in_workspace(const struct reader *reader, const char *path)
{
    const char *below = path_below(path_normalise(path), reader->directory);
    return below ? path_join(reader->results->directory, below) : path;
}

/* The file of the innermost module that has one of its own. */
static const char *file_of_test(const char *root, const char *name)
{
    const char *file = root, *directory = path_parent(root);
    for (const char *end = NULL; (end = strstr(name, "::")); name = end + 2) {
        directory = path_join(directory, text_copy(name, (size_t)(end - name)));
        const char *candidates[] = {text_format("%s.rs", directory),
                                    path_join(directory, "mod.rs")};
        for (size_t i = 0; i < COUNT_OF(candidates); i++)
            file = file_exists(candidates[i]) ? candidates[i] : file;
    }
    return file;
}

/* An entry is a result, perhaps a reason of several lines, and then the test's name. */
static struct map logged_statuses(const char *log)
{
    static const enum test_status passed = TEST_PASSED, skipped = TEST_SKIPPED,
                                  failed = TEST_FAILED;
    struct map statuses = {0};
    struct strings lines = text_split(log, '\n');
    const enum test_status *status = &failed;
    strings_each(line, &lines) {
        const char *space = strrchr(line, ' ');
        if (text_starts(line, "ignored") || text_starts(line, "failed"))
            status = *line == 'i' ? &skipped : &failed;
        if (space && map_get(&statuses, space + 1) != &failed)
            map_put(&statuses, space + 1,
                    space == line + 2 && text_starts(line, "ok") ? &passed : status);
    }
    return statuses;
}

/* Reads `test result: ok. 1 passed; 0 failed; ...; finished in 0.01s`. Gives the time, in ms. */
static double read_summary(struct run_part *part, const struct strings *lines)
{
    double ms = 0;
    strings_each(line, lines) {
        const char *passed = strstr(line, " passed; ");
        if (!text_starts(line, "test result: ") || !passed)
            continue;
        part->ended = true;
        part->declared_failures = strtoul(passed + strlen(" passed; "), NULL, 10);
        ms = summary_ms(line);
    }
    return ms;
}

static void read_tests(struct reader *reader, const char *binary, struct run_part *part)
{
    struct results *results = reader->results;
    struct strings listed = text_split(report_of(reader, binary, "list"), '\n');
    struct strings lines = text_split(report_of(reader, binary, "out"), '\n');
    struct map statuses = logged_statuses(report_of(reader, binary, "log"));
    struct map outputs = {0}, messages = failure_messages(&lines, &outputs);
    /* libtest times only the whole binary, which no test of it can have outlasted. */
    double ms = read_summary(part, &lines);
    part->failure_code = LIBTEST_FAILED;
    const char *crate = path_base(binary);
    crate = text_copy(crate, strcspn(crate, "-"));
    strings_each(entry, &listed) {
        if (!text_ends(entry, ": test"))
            continue;
        const char *name = text_copy(entry, strlen(entry) - strlen(": test"));
        const enum test_status *status = map_get(&statuses, name);
        struct test_result test = {
            .id = text_format("%s" ID_FILE_END "%s", part->file, name),
            .file = file_of_test(part->file, name),
            .name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name,
            .status = status ? *status : TEST_FAILED,
            .message = map_get(&messages, name),
            .output = map_get(&outputs, name),
            .part = part,
            .key = text_format("%s %s", crate, name),
            .timed = part->ended,
            .ms = ms,
        };
        strings_add(&part->collected, test.id);
        if (status)
            results_add_test(results, &test);
        /* They start in the order of the list. */
        else if (!part->ended && !part->running.id)
            part->running = test;
        reader->failed |= test.status == TEST_FAILED && !results_is_planted(results, name);
    }
}

static void read_binary(struct reader *reader, const char *binary, const char *root)
{
    struct results *results = reader->results;
    const char *status = report_of(reader, binary, "status");
    bool is_libtest = *report_of(reader, binary, "list");
    /* After a failure to build, or the first failure where that is enough, Cargo runs no more. */
    if (!*status && !is_libtest && (!reader->built || results->request->fail_fast))
        return;
    struct run_part *part = results_part(results, root);
    part->exit_code =
        isdigit((unsigned char)*status) ? (int)strtol(status, NULL, 10) : EXIT_UNKNOWN;
    part->output = text_last_lines(report_of(reader, binary, "out"), 12);
    if (is_libtest) {
        read_tests(reader, binary, part);
    } else if (*status) {
        bool failed = part->exit_code != 0;
        part->ended = true;
        reader->failed |= failed;
        results_add_test(results,
                         &(struct test_result){.id = root,
                                               .file = root,
                                               .status = failed ? TEST_FAILED : TEST_PASSED,
                                               .message = failed ? part->output : NULL,
                                               .part = part});
    }
}

static void read_artifact(struct reader *reader, const cJSON *artifact)
{
    const cJSON *target = json_get(artifact, "target");
    const char *binary = json_text(artifact, "executable", NULL);
    map_put(&reader->packages, json_text(target, "name", ""),
            path_parent(in_workspace(reader, json_text(artifact, "manifest_path", ""))));
    /* An example or a program is also built without its tests, and then not run. */
    if (!binary ||
        !(json_true(json_get(artifact, "profile"), "test") || *report_of(reader, binary, "status")))
        return;
    map_put(&reader->binaries, text_format("%s)", path_base(binary)), binary);
    read_binary(reader, binary, in_workspace(reader, json_text(target, "src_path", "")));
}

static void read_diagnostic(const struct reader *reader, const cJSON *message)
{
    const char *file = json_text(json_first(json_get(message, "spans")), "file_name", NULL);
    if (file && text_starts(json_text(message, "level", ""), "error"))
        results_add_break(reader->results,
                          *file == '/'
                              ? in_workspace(reader, file)
                              : path_normalise(path_join(reader->results->directory, file)),
                          text_trim(json_text(message, "rendered", "")), NULL);
}

/* Gives the lines that are not JSON. Once the build has finished, tests may be writing. */
static struct strings read_build(struct reader *reader)
{
    struct strings lines = text_split(results_read(reader->results, "cargo.txt").data, '\n');
    struct strings rest = {0};
    cJSON *artifacts = cJSON_CreateArray();
    bool building = true;
    strings_each(line, &lines) {
        cJSON *event = NULL;
        struct error ignored;
        if (!building || *line != '{' || !json_parse(line, strlen(line), "", &event, &ignored))
            strings_add(&rest, line);
        const char *reason = json_text(event, "reason", "");
        if (text_equal(reason, "compiler-artifact")) {
            json_push(artifacts, event);
        } else if (text_equal(reason, "compiler-message")) {
            read_diagnostic(reader, json_get(event, "message"));
        } else if (text_equal(reason, "build-finished")) {
            building = false;
            reader->built = json_true(event, "success");
        }
    }
    json_each(artifact, artifacts)
        read_artifact(reader, artifact);
    strings_each(line, &rest)
        if (text_starts(line, "     Running ") && text_ends(line, ")") &&
            !map_get(&reader->binaries, path_base(line)))
            results_unreadable(reader->results, text_trim(line));
    return rest;
}

static void add_cargo_error(struct results *results, const char *output)
{
    static const char *const openings[] = {"no matching package named `", "failed to download `",
                                           "failed to get `", "searched package name: `"};
    const char *error = strstr(output, "error"), *missing = NULL;
    for (size_t i = 0; !missing && i < COUNT_OF(openings); i++) {
        const char *name = strstr(output, openings[i]);
        name = name ? name + strlen(openings[i]) : NULL;
        missing = name ? text_copy(name, strcspn(name, "` ")) : NULL;
    }
    results_add_break(results, NULL, text_trim(error ? error : results->errors), missing);
}

static void read_coverage(const struct reader *reader)
{
    struct results *results = reader->results;
    struct strings lcov = text_split(results_read(results, "lcov").data, '\n');
    const char *errors = results_read(results, "lcov.errors").data, *source = "";
    strings_each(line, &lcov) {
        char *count = NULL;
        unsigned long number = text_starts(line, "DA:") ? strtoul(line + 3, &count, 10) : 0;
        if (text_starts(line, "SF:"))
            source = in_workspace(reader, line + 3);
        else if (number && *count == ',')
            results_add_line(results, source, (unsigned)number, count[1] != '0', NULL);
    }
    strings_each(path, &results->coverage)
        if (text_ends(errors, "llvm-cov failed\n") && text_ends(path, ".rs") &&
            path_within(path, results->directory))
            results_lose_coverage(results, path, text_trim(errors));
}

bool cargo_results(struct results *results, struct error *err)
{
    struct reader reader = {.results = results,
                            .directory = text_trim(results_read(results, "directory").data)};
    (void)err;
    struct strings lines = read_build(&reader);
    bool doctest_failed = read_doctests(results, &lines, &reader.packages);
    const char *output = strings_join(&lines, "\n");
    bool rustdoc_broke = !doctest_failed && strstr(output, "error: doctest failed");
    if ((!reader.built || rustdoc_broke) && !results->reply->breaks.count)
        add_cargo_error(results, rustdoc_broke && strstr(output, "Doc-tests")
                                     ? strstr(output, "Doc-tests")
                                     : output);
    results->run.ended = reader.built && results_read(results, "status").length;
    results->reply->coverage_includes_failures = reader.failed || doctest_failed;
    if (reader.built)
        read_coverage(&reader);
    return true;
}
