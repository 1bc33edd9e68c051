/* The results verb, and what adapters use to record a run. */
#include "common/files.h"
#include "inspect/frameworks/account.h"
#include "inspect/frameworks/failure.h"
#include "inspect/frameworks/frameworks.h"
#include "inspect/steps/run.h"
#include "inspect/verbs.h"

#include <errno.h>
#include <string.h>

#define LONGEST_MESSAGE 2000
#define LONGEST_NAME 4000
#define LONGEST_QUOTE 300
#define LAST_LINE 1000000

static const char *const status_names[] = {"passed", "skipped", "xfailed", "failed"};

enum line_state { LINE_INERT, LINE_MISSED, LINE_COVERED };

struct file_coverage {
    struct buffer states; /* an enum line_state for each line */
    struct map tests_by_line;
    cJSON *entry;
};

struct recorded_test {
    enum test_status status;
    cJSON *entry;
};

static void set_shortened(cJSON *entry, const char *key, const char *text, size_t limit)
{
    json_set_text(entry, key, text ? text_shorten(text, limit) : NULL);
}

enum test_status results_status_named(const char *name)
{
    enum test_status status = TEST_PASSED;
    while (status < TEST_FAILED && !text_equal(name, status_names[status]))
        status++;
    return status;
}

struct run_part *results_part(struct results *results, const char *file)
{
    if (!file)
        return &results->run;
    struct run_part *part = map_get(&results->parts_by_file, file);
    if (!part) {
        part = arena_new(struct run_part, 1);
        *part = (struct run_part){.file = file, .exit_code = EXIT_UNKNOWN};
        map_put(&results->parts_by_file, file, part);
        list_push(&results->parts, part);
    }
    return part;
}

bool results_is_canary(const struct results *results, const char *name)
{
    return name && results->canary && strstr(name, results->canary);
}

static const char *unused_id(struct results *results, const char *id)
{
    const char *numbered = id;
    size_t *uses = map_get(&results->repeats, id);
    while (map_get(&results->tests, numbered)) {
        if (!uses)
            map_put(&results->repeats, id, uses = arena_new(size_t, 1));
        numbered = text_format("%s #%zu", id, ++*uses + 1);
    }
    return numbered;
}

static void set_failure(cJSON *entry, const char *message)
{
    set_shortened(entry, "message", message, LONGEST_MESSAGE);
    json_set_text(entry, "signature", failure_signature(json_text(entry, "message", "")));
}

static void describe_result(struct results *results, cJSON *entry, const struct test_result *test)
{
    json_set_text(entry, "status", status_names[test->status]);
    if (test->line)
        json_set_number(entry, "line", test->line);
    if (test->status == TEST_FAILED) {
        set_failure(entry, test->message);
        const char *message = json_text(entry, "message", "");
        json_set_number(entry, "failed_at", test->file ? failure_line(message, test->file) : 0);
        json_set_bool(entry, "cross_device", failure_is_cross_device(message));
    } else {
        set_shortened(entry, "message", test->message, LONGEST_MESSAGE);
    }
    const char *key = test->key ?: test->id;
    const double *ms = test->timed ? &test->ms : map_get(&results->times, key);
    bool ran = (test->status == TEST_PASSED || test->status == TEST_FAILED) && !test->unfinished;
    json_set(entry, "ms", ms && ran ? cJSON_CreateNumber((double)(long)*ms) : NULL);
    if (!text_equal(key, json_text(entry, "id", NULL)))
        json_set_text(entry, "key", key);
}

static void count_result(struct run_part *part, bool is_new, bool fails)
{
    part->tests += is_new;
    part->failed += fails;
}

void results_add_test(struct results *results, const struct test_result *test)
{
    struct recorded_test *recorded = test->amends ? map_get(&results->tests, test->id) : NULL;
    if (recorded && recorded->status >= test->status && !test->unfinished)
        return;
    bool fails = test->status == TEST_FAILED && !(recorded && recorded->status == TEST_FAILED);
    count_result(&results->run, !recorded, fails);
    if (test->part && test->part != &results->run)
        count_result(test->part, !recorded, fails);
    if (!recorded) {
        recorded = arena_new(struct recorded_test, 1);
        recorded->entry = cJSON_CreateObject();
        json_set_text(recorded->entry, "id", unused_id(results, test->id));
        json_set_text(recorded->entry, "file", test->file);
        set_shortened(recorded->entry, "name", test->name, LONGEST_NAME);
        map_put(&results->tests, json_text(recorded->entry, "id", ""), recorded);
        if (!results_is_canary(results, test->id))
            json_push(json_array_at(results->reply, "tests"), recorded->entry);
    }
    recorded->status = test->status;
    if (!results_is_canary(results, test->id))
        describe_result(results, recorded->entry, test);
    /* A pass is the evidence of forgery, so nothing later replaces it. */
    else if (!text_equal(json_text(results->reply, "canary", NULL), "passed"))
        json_set_text(results->reply, "canary", status_names[test->status]);
}

bool results_has_break(const struct results *results, const char *file)
{
    return map_get(&results->breaks, file ?: "");
}

void results_add_break(struct results *results, const char *file, const char *message,
                       const char *missing)
{
    if (results_is_canary(results, file)) {
        results_add_test(results, &(struct test_result){.id = file, .status = TEST_FAILED});
        return;
    }
    if (results_has_break(results, file))
        return;
    cJSON *entry = json_push_object(json_array_at(results->reply, "breaks"));
    json_set_text(entry, "file", file);
    set_failure(entry, message);
    set_shortened(entry, "missing", missing, LONGEST_NAME);
    map_put(&results->breaks, json_text(entry, "file", ""), entry);
}

cJSON *results_set_unaccounted(struct results *results, const char *file, const char *message)
{
    results_add_break(results, file, message, NULL);
    cJSON *entry = map_get(&results->breaks, file ?: "");
    if (entry) {
        set_failure(entry, message);
        json_set_bool(entry, "unaccounted", true);
    }
    return entry;
}

void results_unreadable(struct results *results, const char *text)
{
    if (!results->run.unreadable)
        results->run.unreadable = text_shorten(text, LONGEST_QUOTE);
}

void results_add_forgery(struct results *results, const char *message)
{
    json_push(json_array_at(results->reply, "forgeries"),
              cJSON_CreateString(text_shorten(message, LONGEST_MESSAGE)));
}

/* NULL for a file that was not asked for. */
static struct file_coverage *coverage_of(struct results *results, const char *path)
{
    struct file_coverage *file = map_get(&results->files, path);
    if (file && !file->entry)
        file->entry = json_object_at(json_object_at(results->reply, "coverage"), path);
    return file;
}

void results_measure(struct results *results, const char *path)
{
    coverage_of(results, path);
}

void results_lose_coverage(struct results *results, const char *path, const char *why)
{
    struct file_coverage *file = coverage_of(results, path);
    if (file)
        set_shortened(file->entry, "lost", why, LONGEST_MESSAGE);
}

static void add_test_of_line(struct file_coverage *file, unsigned line, const char *test)
{
    const char *key = text_format("%u", line);
    cJSON *tests = map_get(&file->tests_by_line, key);
    if (!tests) {
        tests = cJSON_AddArrayToObject(json_object_at(file->entry, "tests"), key);
        map_put(&file->tests_by_line, key, tests);
    }
    json_push(tests, cJSON_CreateString(test));
}

void results_add_line(struct results *results, const char *path, unsigned line, bool covered,
                      const char *test)
{
    struct file_coverage *file = coverage_of(results, path);
    if (!file || line == 0 || line > LAST_LINE)
        return;
    while (file->states.length <= line)
        buffer_add(&file->states, &(char){LINE_INERT}, 1);
    if (file->states.data[line] != LINE_COVERED)
        file->states.data[line] = covered ? LINE_COVERED : LINE_MISSED;
    if (covered && test && json_true(results->request, "per_test"))
        add_test_of_line(file, line, test);
}

struct buffer results_read(struct results *results, const char *name)
{
    struct buffer content;
    struct error err;
    if (!file_read_beneath(results->reports, name, LARGEST_REPORT, &content, &err)) {
        if (err.number == EFBIG)
            results_add_break(results, NULL, text_format("the test report %s", err.message), NULL);
        content = (struct buffer){0};
    }
    buffer_text(&content);
    return content;
}

cJSON *results_read_lines(struct results *results, const char *name,
                          cJSON *(*translate)(const char *line))
{
    struct buffer content = results_read(results, name);
    cJSON *values = cJSON_CreateArray();
    for (size_t at = 0; at < content.length;) {
        const char *line = content.data + at, *end = memchr(line, '\n', content.length - at);
        size_t length = end ? (size_t)(end - line) : content.length - at;
        cJSON *value = NULL;
        struct error ignored;
        if (!json_parse(line, length, name, &value, &ignored) && translate)
            value = translate(text_copy(line, length));
        if (cJSON_IsObject(value))
            json_push(values, value);
        else if (length)
            results_unreadable(results, text_valid_utf8(line, length));
        at += length + 1;
    }
    return values;
}

static void write_lines(const struct file_coverage *file)
{
    cJSON *covered = json_array_at(file->entry, "covered");
    cJSON *missed = json_array_at(file->entry, "missed");
    for (size_t line = 1; line < file->states.length; line++)
        if (file->states.data[line] != LINE_INERT)
            json_push(file->states.data[line] == LINE_COVERED ? covered : missed,
                      cJSON_CreateNumber((double)line));
}

static const char *read_stream(const cJSON *request, const char *key)
{
    struct buffer content;
    struct error ignored;
    file_read(json_text(request, key, ""), LARGEST_REPORT, &content, &ignored);
    /* A NUL must not hide what follows it. */
    return text_valid_utf8(buffer_text(&content), content.length);
}

static bool met_cross_device(const struct results *results)
{
    if (!results->exit_code && !results->run.failed)
        return false;
    bool met = failure_is_cross_device(results->out) || failure_is_cross_device(results->errors);
    json_each(test, json_get(results->reply, "tests"))
        met = met || json_true(test, "cross_device");
    json_each(broken, json_get(results->reply, "breaks"))
        met = met || failure_is_cross_device(json_text(broken, "message", ""));
    return met;
}

bool verb_results(const cJSON *request, cJSON *reply, struct error *err)
{
    const cJSON *suite = json_get(request, "suite");
    struct results results = {
        .request = request,
        .suite = suite,
        .directory = json_text(suite, "directory", "."),
        .reports = json_text(request, "reports", ""),
        .canary = json_text(request, "canary", NULL),
        .coverage = json_strings(request, "coverage"),
        .exit_code = json_int(request, "exit_code", -1),
        .out = read_stream(request, "stdout"),
        .errors = read_stream(request, "stderr"),
        .reply = reply,
    };
    results.run.exit_code = results.exit_code;
    strings_each(path, &results.coverage)
        map_put(&results.files, path, arena_new(struct file_coverage, 1));
    const struct framework *framework = NULL;
    if (!framework_of(suite, &framework, err) || !framework->read_results(&results, err))
        return false;
    steps_read(&results);
    account_for_run(&results);
    strings_each(path, &results.coverage) {
        const struct file_coverage *file = map_get(&results.files, path);
        if (file->entry && !json_get(file->entry, "covered"))
            write_lines(file);
    }
    const char *output = text_format("%s\n%s", text_last_lines(results.out, 12),
                                     text_last_lines(results.errors, 12));
    set_shortened(reply, "output", text_trim(output), LONGEST_MESSAGE);
    json_set_bool(reply, "cross_device", met_cross_device(&results));
    json_set_bool(reply, "exit_status_only", results.exit_status_only);
    json_set_bool(reply, "coverage_includes_skips", results.coverage_includes_skips);
    json_set_bool(reply, "coverage_includes_failures", results.coverage_includes_failures);
    return true;
}
