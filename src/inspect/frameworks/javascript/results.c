/* Reads the log of events that the scripts wrote. */
#include "common/path.h"
#include "inspect/frameworks/javascript/javascript.h"
#include "inspect/project/index.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_OUTPUT 1200

struct test_file {
    const char *path;
    bool started, ended, failed, has_tests, has_skips;
    const cJSON *exit; /* of its own process, if it had one */
    struct strings passed;
};

struct reader {
    struct results *results;
    struct strings only, paths;
    struct map files, repeats;
};

static struct test_file *file_of(struct reader *reader, const char *path)
{
    struct test_file *file = map_get(&reader->files, path);
    if (!file) {
        file = arena_new(struct test_file, 1);
        file->path = path;
        map_put(&reader->files, path, file);
        strings_add(&reader->paths, path);
    }
    return file;
}

/* The package or program whose absence a message complains of. */
static const char *missing_in(const char *message)
{
    static const char *const openings[] = {
        "Cannot find module '", "Cannot find package '",       "Cannot find dependency '",
        "Failed to load url ",  "Failed to resolve import \"", "Error: Cannot find module \"",
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *name = strstr(message, openings[i]);
        name = name ? name + strlen(openings[i]) : "";
        if (*name && !strchr("./#~", *name) && !text_starts(name, "@/"))
            return text_copy(name, strcspn(name, "'\" \n"));
    }
    const char *end = strstr(message, ": not found"), *start = end;
    while (start && start > message && !strchr(" \n", start[-1]))
        start--;
    return end && strstr(message, "sh: ") ? text_copy(start, (size_t)(end - start)) : NULL;
}

static void add_break(struct results *results, const char *file, const char *message)
{
    results_add_break(results, file, message, missing_in(message));
}

static enum test_status status_named(const char *name)
{
    if (text_equal(name, "passed"))
        return TEST_PASSED;
    if (text_equal(name, "skipped"))
        return TEST_SKIPPED;
    return text_equal(name, "xfailed") ? TEST_EXPECTED_FAILURE : TEST_FAILED;
}

/* As `t.skip()` and `this.skip()` do. A test that is declared skipped executes nothing. */
static bool skips_midway(const char *path)
{
    const char *text = project_read(path) ?: "";
    for (const char *at = text; (at = strstr(at, "skip(")); at++) {
        const char *start = at;
        while (start > text && (isalpha((unsigned char)start[-1]) || start[-1] == '.'))
            start--;
        if (!text_starts(start, "test.") && !text_starts(start, "it.") &&
            !text_starts(start, "describe.") && !text_starts(start, "suite."))
            return true;
    }
    return false;
}

static void add_test(struct reader *reader, struct test_file *file, const cJSON *event)
{
    struct strings titles = json_strings(event, "titles");
    const char *id =
        text_format("%s" ID_FILE_END "%s", file->path, strings_join(&titles, ID_TITLE_END));
    if (json_text(event, "project", NULL))
        id = text_format("%s" ID_REPEAT "%s]", id, json_text(event, "project", ""));
    size_t *seen = map_get(&reader->repeats, id);
    if (!seen)
        map_put(&reader->repeats, id, seen = arena_new(size_t, 1));
    struct test_result test = {
        .id = ++*seen > 1 ? text_format("%s" ID_REPEAT "%zu]", id, *seen) : id,
        .file = *file->path ? file->path : NULL,
        .name = json_text(event, "name", titles.count ? titles.items[titles.count - 1] : NULL),
        .line = (unsigned)json_int(event, "line", 0),
        .status = status_named(json_text(event, "status", NULL)),
        .message = json_text(event, "message", NULL),
    };
    file->has_tests = true;
    file->failed = file->failed || test.status == TEST_FAILED;
    if (test.status == TEST_PASSED)
        strings_add(&file->passed, test.id);
    const char *canary = reader->results->canary;
    if (test.status >= TEST_EXPECTED_FAILURE && !(canary && strstr(file->path, canary)))
        reader->results->coverage_includes_failures = true;
    if (test.status == TEST_SKIPPED && !file->has_skips) {
        file->has_skips = true;
        reader->results->coverage_includes_skips |= skips_midway(file->path);
    }
    /* Runners report the tests that our own pattern left out as skipped. */
    if (test.status != TEST_SKIPPED || !reader->only.count ||
        strings_contain(&reader->only, test.id))
        results_add_test(reader->results, &test);
}

static void read_event(struct reader *reader, const cJSON *event)
{
    const char *type = json_text(event, "type", ""), *path = json_text(event, "file", NULL);
    struct test_file *file = file_of(reader, path ? path : "");
    if (text_equal(type, "test"))
        add_test(reader, file, event);
    else if (text_equal(type, "break"))
        add_break(reader->results, path, json_text(event, "message", ""));
    else if (text_equal(type, "exit"))
        file->exit = event;
    file->started = file->started || text_equal(type, "start");
    file->ended = file->ended || text_equal(type, "end");
    reader->results->finished = reader->results->finished || text_equal(type, "finished");
}

static void close_file(struct results *results, struct test_file *file)
{
    const char *status = json_text(file->exit, "status", NULL);
    const char *message = json_text(file->exit, "message", "");
    bool clean = !file->exit || json_true(file->exit, "clean");
    if (!file->ended && clean)
        add_break(results, file->path, "its process ended before its tests had finished");
    else if (!clean && (!file->ended || !file->failed))
        add_break(results, file->path,
                  *message ? message : text_format("its process ended with %s", status));
    else if (file->exit && !file->has_tests) {
        /* A script of bare assertions is one test. */
        strings_add(&file->passed, file->path);
        results_add_test(results, &(struct test_result){.id = file->path, .file = file->path});
    } else if (clean && file->exit && file->failed) {
        results_add_forgery(results,
                            text_format("%s exits 0 although a test in it fails", file->path));
    }
}

static void add_lines(struct reader *reader, const char *path, const struct points *points,
                      const cJSON *event)
{
    size_t count = (size_t)cJSON_GetArraySize(points->spans);
    bool *hit = arena_new(bool, count + 1);
    json_each(index, json_get(event, "hit"))
        if (index->valueint >= 0 && (size_t)index->valueint < count)
            hit[index->valueint + 1] = true;
    const struct test_file *file = file_of(reader, json_text(event, "file", ""));
    bool per_test = json_true(reader->results->request, "per_test");
    for (unsigned line = 1; line <= points->lines; line++) {
        size_t owner = points->owners[line];
        if (owner == OWNER_NONE)
            continue;
        bool covered = event && (owner == OWNER_MODULE || hit[owner]);
        results_add_line(reader->results, path, line, covered, NULL);
        for (size_t i = 0; covered && per_test && i < file->passed.count; i++)
            results_add_line(reader->results, path, line, true, file->passed.items[i]);
    }
}

static void read_coverage(struct reader *reader, const char *path, const cJSON *events)
{
    struct results *results = reader->results;
    struct points points;
    struct error err;
    if (!points_of(path, &points, &err)) {
        results_lose_coverage(results, path, err.message);
        return;
    }
    bool loaded = false, unmapped = false;
    json_each(event, events) {
        if (!text_equal(json_text(event, "path", NULL), path))
            continue;
        unmapped = unmapped || !json_get(event, "hit");
        if (json_get(event, "hit")) {
            loaded = true;
            add_lines(reader, path, &points, event);
        }
    }
    bool built =
        suite_runs_first(results->suite, STEP_BUILD) && path_within(path, results->directory);
    results_measure(results, path);
    if (!loaded && unmapped)
        results_lose_coverage(results, path, "it is transformed without a source map");
    else if (!loaded && built)
        results_lose_coverage(results, path, "no source map leads to it from the build's output");
    else if (!loaded)
        add_lines(reader, path, &points, NULL);
}

static void add_broken_run(struct results *results)
{
    const char *output = text_trim(text_format("%s\n%s", results->errors, results->out));
    const char *message = results->exit_code && *output
                              ? text_shorten(output, LONGEST_OUTPUT)
                              : "the run ended before its tests had finished";
    results_add_break(results, NULL, message, missing_in(output));
}

static void read_events(struct reader *reader, const cJSON *events)
{
    struct results *results = reader->results;
    json_each(event, events)
        read_event(reader, event);
    strings_each(path, &reader->paths)
        if (file_of(reader, path)->started)
            close_file(results, file_of(reader, path));
    if (!results->finished && !json_first(json_get(results->reply, "breaks")))
        add_broken_run(results);
}

static bool read_unknown_runner(struct results *results, struct error *err)
{
    if (!command_framework.read_results(results, err))
        return false;
    results->coverage_includes_failures = true;
    if (results->exit_status_only && results->exit_code && missing_in(results->errors))
        add_broken_run(results);
    return true;
}

bool javascript_results(struct results *results, struct error *err)
{
    struct reader reader = {.results = results, .only = json_strings(results->request, "only")};
    const cJSON *events = results_read_lines(results, "events.jsonl");
    const struct runner *runner = runner_named(json_text(results->suite, "runner", NULL));
    if (runner && runner->valued)
        read_events(&reader, events);
    else if (!read_unknown_runner(results, err))
        return false;
    strings_each(path, &results->coverage)
        if (is_measurable(path))
            read_coverage(&reader, path, events);
    return true;
}
