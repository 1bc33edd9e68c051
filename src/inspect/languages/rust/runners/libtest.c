/* What libtest prints. It is the only source of doctests' results, and of messages. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/rust/runners/cargo.h"

#include <stdlib.h>
#include <string.h>

#define MOST_MESSAGE_LINES 14

struct doctest {
    const char *file, *item, *message;
    unsigned line;
    enum test_status status;
};

struct doctests {
    struct doctest *items;
    size_t count;
    double ms; /* for all of them */
};

static size_t last_panic(const struct strings *section)
{
    size_t start = 0;
    for (size_t i = 0; i < section->count; i++)
        if (text_starts(section->items[i], "thread '"))
            start = i;
    return start;
}

/* The panic, or the compiler's error, without what the test printed before it. */
static const char *cause_in(const struct strings *section)
{
    struct strings kept = {0};
    for (size_t i = last_panic(section); i < section->count && kept.count < MOST_MESSAGE_LINES; i++)
        if (*section->items[i] && !text_starts(section->items[i], "note: run with `RUST_BACKTRACE"))
            strings_add(&kept, section->items[i]);
    const char *panic = kept.count ? strstr(kept.items[0], "panicked at ") : NULL;
    if (panic && text_ends(panic, ":")) {
        const char *place = panic + strlen("panicked ");
        strings_add(&kept, text_copy(place, strlen(place) - 1));
        kept = (struct strings){kept.items + 1, kept.count - 1};
    } else if (panic) {
        kept.items[0] = panic;
    }
    return strings_join(&kept, "\n");
}

struct map failure_messages(const struct strings *lines, struct map *outputs)
{
    struct map messages = {0};
    struct strings section = {0};
    const char *name = NULL;
    strings_each(line, lines) {
        bool opens = text_starts(line, "---- ") && text_ends(line, " stdout ----") &&
                     strlen(line) > strlen("----  stdout ----");
        if (!opens && !text_equal(line, "failures:")) {
            strings_add(&section, line);
            continue;
        }
        if (name)
            map_put(&messages, name, cause_in(&section));
        if (name && outputs)
            map_put(outputs, name,
                    strings_join(&(struct strings){section.items, last_panic(&section)}, "\n"));
        name = opens ? text_copy(line + 5, strlen(line) - strlen("----  stdout ----")) : NULL;
        section = (struct strings){0};
    }
    return messages;
}

double summary_ms(const char *line)
{
    const char *time = text_starts(line, "test result: ") ? strstr(line, "finished in ") : NULL;
    return time ? 1000 * strtod(time + strlen("finished in "), NULL) : 0;
}

/* Reads `test FILE - ITEM (line N)[ - MODE] ... RESULT`. */
static bool parse_doctest(const char *line, const struct map *messages, struct doctest *test)
{
    const char *name = line + strlen("test ");
    const char *dash = text_starts(line, "test ") ? strstr(name, " - ") : NULL;
    const char *place = dash ? strstr(dash, " (line ") : NULL;
    const char *result = place ? strstr(place, " ... ") : NULL;
    if (!result)
        return false;
    *test = (struct doctest){
        .file = text_copy(name, (size_t)(dash - name)),
        .item = text_trim(text_copy(dash + 2, (size_t)(place - dash) - 2)),
        .line = (unsigned)strtoul(place + strlen(" (line "), NULL, 10),
        .message =
            map_get(messages, text_copy(name, (size_t)(place - name) + strcspn(place, ")") + 1)),
        .status = text_equal(result, " ... ok") ? TEST_PASSED : TEST_FAILED,
    };
    if (text_starts(result, " ... ignored"))
        test->status = TEST_SKIPPED;
    /* One that is only compiled has an id of its own, so that no_run cannot switch a test off. */
    if (strstr(place, ") - compile"))
        test->item = text_format("%s, compiled", test->item);
    return true;
}

static int compare_doctests(const void *left, const void *right)
{
    const struct doctest *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : strcmp(a->item, b->item);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static void add_doctests(struct results *results, const struct doctests *tests)
{
    if (tests->count)
        qsort(tests->items, tests->count, sizeof(*tests->items), compare_doctests);
    for (size_t i = 0, place = 1; i < tests->count; i++, place++) {
        const struct doctest *test = &tests->items[i];
        if (i && !(text_equal(test->file, test[-1].file) && text_equal(test->item, test[-1].item)))
            place = 1;
        const char *id = text_format("%s" ID_FILE_END "%s%s" ID_DOCTEST "%zu)", test->file,
                                     test->item, *test->item ? " " : "", place);
        results_add_test(results, &(struct test_result){.id = id,
                                                        .file = test->file,
                                                        .line = test->line,
                                                        .status = test->status,
                                                        .ms = tests->ms / (double)tests->count,
                                                        .message = test->message});
    }
}

bool read_doctests(struct results *results, const struct strings *lines, const struct map *packages)
{
    struct map messages = failure_messages(lines, NULL);
    struct doctests tests = {0};
    const char *package = NULL;
    struct run_part *run = &results->run;
    bool listing = false, failed = false, in_section = false;
    strings_each(line, lines) {
        struct doctest test;
        if (text_starts(line, "   Doc-tests "))
            package = map_get(packages, line + strlen("   Doc-tests "));
        if (!in_section && text_starts(line, "running ")) {
            in_section = listing = run->declares = true;
            run->declared += strtoul(line + strlen("running "), NULL, 10);
        }
        tests.ms += summary_ms(line);
        in_section = in_section && !text_starts(line, "test result: ");
        /* What a failing doctest printed comes after this heading. */
        listing = listing && !text_equal(line, "failures:");
        if (!listing || !parse_doctest(line, &messages, &test))
            continue;
        /* Older Cargo names files from the package, and newer from the workspace. */
        const char *in_package = package ? path_normalise(path_join(package, test.file)) : "";
        test.file = file_exists(in_package)
                        ? in_package
                        : path_normalise(path_join(results->directory, test.file));
        failed = failed || test.status == TEST_FAILED;
        list_push(&tests, test);
    }
    run->entries = tests.count;
    if (in_section || (package && !run->declares && !strstr(results->errors, "doctest failed")))
        results_unreadable(results, "the doctests' results are cut short");
    add_doctests(results, &tests);
    return failed;
}
