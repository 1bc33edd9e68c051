/* Reads the log of events that the scripts wrote. */
#include "common/path.h"
#include "inspect/frameworks/watchdog.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_OUTPUT 1200

struct test_file {
    const char *path;
    struct run_part *part; /* if its start was reported */
    size_t starts, ends;
    bool has_process, has_skips;
    bool has_failures, skips_midway; /* so not all that it executes is vouched for */
    struct strings passed;
};

struct reader {
    struct results *results;
    struct strings only, paths;
    struct map files, repeats;
    bool has_failures, skips_midway; /* in any file */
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
    const char *key =
        text_format("%s" ID_FILE_END "%s", file->path, strings_join(&titles, ID_TITLE_END));
    const char *id = key;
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
        .status = results_status_named(json_text(event, "status", NULL)),
        .message = json_text(event, "message", NULL),
        .part = file->part,
        .key = key,
    };
    if (test.status == TEST_PASSED)
        strings_add(&file->passed, test.id);
    if (test.status >= TEST_EXPECTED_FAILURE && !results_is_planted(reader->results, file->path))
        reader->has_failures = file->has_failures = true;
    if (test.status == TEST_SKIPPED && !file->has_skips) {
        file->has_skips = true;
        reader->skips_midway |= file->skips_midway = skips_midway(file->path);
    }
    /* Runners report the tests that our own pattern left out as skipped. */
    if (test.status != TEST_SKIPPED || !reader->only.count ||
        strings_contain(&reader->only, test.id))
        results_add_test(reader->results, &test);
}

static void read_event(struct reader *reader, const cJSON *event)
{
    struct results *results = reader->results;
    const char *type = json_text(event, "type", ""), *path = json_text(event, "file", NULL);
    struct test_file *file = file_of(reader, path ? path : "");
    struct run_part *writer = file->has_process ? file->part : &results->run;
    writer->entries += text_is(type, "test", "break");
    writer->declares |= json_get(event, "entries") != NULL;
    writer->declared += (size_t)json_int(event, "entries", 0);
    if (text_equal(type, "test")) {
        add_test(reader, file, event);
    } else if (text_equal(type, "break")) {
        add_break(results, path, json_text(event, "message", ""));
    } else if (text_equal(type, "start") && path) {
        file->part = results_part(results, path);
        file->has_process = json_true(event, "process");
        file->part->failure_code = 1;
        file->starts++;
    } else if (text_equal(type, "end") && file->part) {
        file->ends++;
    } else if (text_equal(type, "exit") && file->part) {
        file->part->exit_code = json_int(event, "code", EXIT_UNKNOWN);
        file->part->output = json_text(event, "message", "");
        file->part->missing = missing_in(file->part->output);
    } else if (text_equal(type, "finished")) {
        results->run.ended = true;
        results->run.failure_code = json_int(event, "failureCode", 1);
    } else if (!text_is(type, "coverage", "unmapped")) {
        results_unreadable(results, json_print(event));
    }
}

static void close_file(struct results *results, struct test_file *file)
{
    struct run_part *part = file->part;
    part->ended =
        file->ends >= file->starts && (!file->has_process || part->exit_code != EXIT_UNKNOWN);
    /* A script of bare assertions is one test. */
    if (part->ended && part->exit_code == 0 && !part->entries) {
        strings_add(&file->passed, file->path);
        results_add_test(results,
                         &(struct test_result){.id = file->path, .file = file->path, .part = part});
    }
}

/* What ran for no file in particular may have run for any. */
static bool is_vouched(struct reader *reader, const cJSON *event)
{
    const struct test_file *file = file_of(reader, json_text(event, "file", ""));
    return *file->path && file->passed.count ? !file->has_failures && !file->skips_midway
                                             : !reader->has_failures && !reader->skips_midway;
}

/* Whether a line that matters was executed only for files in which some test did not pass. */
static bool depends_on_unvouched(struct reader *reader, const char *path,
                                 const struct points *points, const cJSON *events)
{
    enum { VOUCHED = 1, UNVOUCHED };
    size_t count = (size_t)cJSON_GetArraySize(points->spans);
    int *hits = arena_new(int, count + 1), loads = 0;
    json_each(event, events) {
        if (!text_equal(json_text(event, "path", NULL), path) || !json_get(event, "hit"))
            continue;
        int kind = is_vouched(reader, event) ? VOUCHED : UNVOUCHED;
        loads |= kind;
        json_each(index, json_get(event, "hit"))
            if (index->valueint >= 0 && (size_t)index->valueint < count)
                hits[index->valueint + 1] |= kind;
    }
    const cJSON *wanted = json_get(reader->results->request->coverage_lines, path);
    json_each(line, wanted) {
        bool exists = line->valueint > 0 && (unsigned)line->valueint <= points->lines;
        size_t owner = exists ? points->owners[line->valueint] : OWNER_NONE;
        if (owner != OWNER_NONE && (owner == OWNER_MODULE ? loads : hits[owner]) == UNVOUCHED)
            return true;
    }
    return !wanted || reader->results->request->per_test;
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
    bool per_test = reader->results->request->per_test;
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
    if (!points_of(path, &points, &err))
        return;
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
    if (depends_on_unvouched(reader, path, &points, events)) {
        results->reply->coverage_includes_failures |= reader->has_failures;
        results->reply->coverage_includes_skips |= reader->skips_midway;
    }
    bool built =
        suite_runs_first(results->suite, STEP_BUILD) && path_within(path, results->directory);
    /* Code that was built or transformed without a source map may have run. */
    if (!loaded && (unmapped || built))
        return;
    results_measure(results, path);
    if (!loaded)
        add_lines(reader, path, &points, NULL);
}

static void describe_output(struct results *results)
{
    const char *output = text_trim(text_format("%s\n%s", results->errors, results->out));
    results->run.missing = missing_in(output);
    if (!results->run.tests)
        results->run.output = text_shorten(output, LONGEST_OUTPUT);
}

static void read_events(struct reader *reader, const cJSON *events)
{
    struct results *results = reader->results;
    struct strings running = watchdog_read_progress(results);
    json_each(event, events)
        read_event(reader, event);
    strings_each(path, &reader->paths)
        if (file_of(reader, path)->part)
            close_file(results, file_of(reader, path));
    strings_each(key, &running) {
        struct test_result test = watchdog_test(key);
        (file_of(reader, test.file ?: "")->part ?: &results->run)->running = test;
    }
    describe_output(results);
}

static bool read_unknown_runner(struct results *results, struct error *err)
{
    if (!command_framework.read_results(results, err))
        return false;
    results->reply->coverage_includes_failures = true;
    if (results->reply->exit_status_only && results->exit_code && missing_in(results->errors)) {
        describe_output(results);
        results_add_break(results, NULL, results->run.output, results->run.missing);
    }
    return true;
}

bool javascript_results(struct results *results, struct error *err)
{
    struct reader reader = {.results = results, .only = results->request->only};
    const cJSON *events = results_read_lines(results, "events.jsonl", NULL);
    const struct runner *runner = runner_named(json_text(results->suite->own, "runner", NULL));
    if (runner && runner->valued)
        read_events(&reader, events);
    else if (!read_unknown_runner(results, err))
        return false;
    strings_each(path, &results->coverage)
        if (is_measurable(path))
            read_coverage(&reader, path, events);
    return true;
}
