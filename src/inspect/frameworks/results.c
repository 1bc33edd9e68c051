#include "inspect/frameworks/results.h"

#include "common/files.h"
#include "inspect/frameworks/failure.h"

#include "common/colours.h"
#include <errno.h>
#include <limits.h>
#include <string.h>

#define LONGEST_MESSAGE 2000
#define LONGEST_NAME 4000
#define LONGEST_QUOTE 300
#define LAST_LINE 1000000

enum line_state { LINE_INERT, LINE_MISSED, LINE_COVERED };

struct measured_file {
    bool known;
    const char *lost;
    struct buffer states; /* an enum line_state for each line */
    struct map tests_by_line;
};

/* The lists of the reply move as they grow, so the maps hold places in them. */
static size_t *place_of(size_t index)
{
    size_t *place = arena_new(size_t, 1);
    *place = index;
    return place;
}

static const char *shortened(const char *text, size_t limit)
{
    return text ? text_shorten(text, limit) : NULL;
}

enum test_status results_status_named(const char *name)
{
    int status = choice_named(test_status_type(), name);
    return status < 0 || status > TEST_FAILED ? TEST_FAILED : (enum test_status)status;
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

bool results_is_planted(const struct results *results, const char *name)
{
    return name && results->planted_test && strstr(name, results->planted_test);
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

static void describe_result(struct results *results, struct run_test *entry,
                            const struct test_result *test)
{
    entry->status = test->status;
    entry->title = shortened(test->title, LONGEST_MESSAGE);
    entry->line = test->line ? (int)test->line : entry->line;
    entry->message = test->message ? failure_excerpt(test->message, LONGEST_MESSAGE) : NULL;
    if (test->status == TEST_FAILED) {
        const char *message = entry->message ?: "";
        entry->signature = failure_signature(message);
        entry->failed_at = test->file ? (int)failure_line(message, test->file) : 0;
        entry->frame = failure_frame(message, test->file);
        entry->output = test->output ? failure_ending(test->output) : NULL;
        entry->cross_device = failure_is_cross_device(message);
    }
    const char *key = test->key ?: test->id;
    const double *ms = test->timed ? &test->ms : map_get(&results->times, key);
    bool ran = (test->status == TEST_PASSED || test->status == TEST_FAILED) && !test->unfinished;
    double took = ms ? *ms : test->ms;
    bool is_known = ran && took >= 0 && took < INT_MAX;
    entry->timed = ms && is_known;
    entry->ms = is_known ? (int)took : 0;
    entry->key = text_equal(key, entry->id) ? entry->key : key;
}

static void count_result(struct run_part *part, bool is_new, bool fails)
{
    part->tests += is_new;
    part->failed += fails;
}

void results_add_test(struct results *results, const struct test_result *test)
{
    bool is_planted = results_is_planted(results, test->id);
    struct run_test_list *list = is_planted ? &results->planted_tests : &results->reply->tests;
    const size_t *place = test->amends ? map_get(&results->tests, test->id) : NULL;
    struct run_test *entry = place ? &list->items[*place] : NULL;
    if (entry && entry->status >= test->status && !test->unfinished)
        return;
    bool fails = test->status == TEST_FAILED && !(entry && entry->status == TEST_FAILED);
    count_result(&results->run, !entry, fails);
    if (test->part && test->part != &results->run)
        count_result(test->part, !entry, fails);
    if (!entry) {
        const char *id = unused_id(results, text_format("%s", test->id));
        map_put(&results->tests, id, place_of(list->count));
        list_push(list,
                  (struct run_test){id, shortened(test->name, LONGEST_NAME), .file = test->file});
        entry = &list->items[list->count - 1];
    }
    describe_result(results, entry, test);
    /* A pass is the evidence of forgery, so nothing later replaces it. */
    if (is_planted && !text_equal(results->reply->planted_test, "passed"))
        results->reply->planted_test = test_status_name(test->status);
}

static void explain(struct run_break *broken, const char *message)
{
    broken->message = text_shorten(message ?: "", LONGEST_MESSAGE);
    broken->signature = failure_signature(broken->message);
}

bool results_has_break(const struct results *results, const char *file)
{
    return map_get(&results->breaks, file ?: "");
}

void results_add_break(struct results *results, const char *file, const char *message,
                       const char *missing)
{
    if (results_is_planted(results, file)) {
        results_add_test(results, &(struct test_result){.id = file, .status = TEST_FAILED});
        return;
    }
    if (results_has_break(results, file))
        return;
    struct run_break broken = {.file = file, .missing = shortened(missing, LONGEST_NAME)};
    explain(&broken, message);
    map_put(&results->breaks, file ?: "", place_of(results->reply->breaks.count));
    list_push(&results->reply->breaks, broken);
}

struct run_break *results_set_unaccounted(struct results *results, const char *file,
                                          const char *message)
{
    results_add_break(results, file, message, NULL);
    const size_t *place = map_get(&results->breaks, file ?: "");
    struct run_break *broken = place ? &results->reply->breaks.items[*place] : NULL;
    if (broken) {
        explain(broken, message);
        broken->unaccounted = true;
    }
    return broken;
}

void results_unreadable(struct results *results, const char *text)
{
    if (!results->run.unreadable)
        results->run.unreadable = text_shorten(text, LONGEST_QUOTE);
}

void results_add_forgery(struct results *results, const char *message)
{
    strings_add(&results->reply->forgeries, text_shorten(message, LONGEST_MESSAGE));
}

/* NULL for a file that was not asked for. */
static struct measured_file *coverage_of(struct results *results, const char *path)
{
    struct measured_file *file = map_get(&results->files, path);
    if (file)
        file->known = true;
    return file;
}

void results_measure(struct results *results, const char *path)
{
    coverage_of(results, path);
}

void results_lose_coverage(struct results *results, const char *path, const char *why)
{
    struct measured_file *file = coverage_of(results, path);
    if (file)
        file->lost = text_shorten(why, LONGEST_MESSAGE);
}

static void add_test_of_line(struct measured_file *file, unsigned line, const char *test)
{
    const char *key = text_format("%u", line);
    struct strings *tests = map_get(&file->tests_by_line, key) ?: arena_new(struct strings, 1);
    map_put(&file->tests_by_line, key, tests);
    strings_add(tests, test);
}

void results_add_line(struct results *results, const char *path, unsigned line, bool covered,
                      const char *test)
{
    struct measured_file *file = coverage_of(results, path);
    if (!file || line == 0 || line > LAST_LINE)
        return;
    while (file->states.length <= line)
        buffer_add(&file->states, &(char){LINE_INERT}, 1);
    if (file->states.data[line] != LINE_COVERED)
        file->states.data[line] = covered ? LINE_COVERED : LINE_MISSED;
    if (covered && test && results->request->per_test)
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

static struct file_coverage list_lines(const char *path, const struct measured_file *file)
{
    struct file_coverage lines = {.path = path, .lost = file->lost};
    for (int line = 1; line < (int)file->states.length; line++) {
        if (file->states.data[line] == LINE_INERT)
            continue;
        struct number_list *list =
            file->states.data[line] == LINE_COVERED ? &lines.covered : &lines.missed;
        const struct strings *tests = map_get(&file->tests_by_line, text_format("%d", line));
        list_push(list, line);
        if (tests)
            list_push(&lines.tests, (struct line_tests){line, *tests});
    }
    return lines;
}

void results_begin(struct results *results)
{
    strings_each(path, &results->coverage)
        map_put(&results->files, path, arena_new(struct measured_file, 1));
}

void results_conclude(struct results *results)
{
    strings_each(path, &results->coverage) {
        const struct measured_file *file = map_get(&results->files, path);
        if (file->known)
            list_push(&results->reply->coverage, list_lines(path, file));
    }
    const char *output = text_format("%s\n%s", text_last_lines(results->out, 12),
                                     text_last_lines(results->errors, 12));
    results->reply->output = text_shorten(
        text_trim(without_colour_codes(output, &(size_t){strlen(output)})), LONGEST_MESSAGE);
}
