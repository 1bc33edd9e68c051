#include "front/gate/unrunnable.h"

#include <string.h>

#define FEWEST_TO_JUDGE_BY 10

static const char *explain_break(const struct run_break *broken, const struct dependencies *needed)
{
    const char *missing = broken->missing;
    const char *cause = broken->message;
    if (broken->test)
        return text_format("%s %s\n%s", broken->test, broken->fate ?: "did not finish", cause);
    if (!missing)
        return cause;
    return text_format("%s is not installed; %s\n%s", missing,
                       needed->remedy ? text_format("run: %s", needed->remedy)
                                      : "install it where the tests' toolchain finds it",
                       cause);
}

/* A break for want of a package, in a project whose declared packages are not all there. */
static const struct run_break *uninstalled(const struct outcome *outcome,
                                           const struct dependencies *needed)
{
    list_each(broken, &outcome->breaks)
        if (needed->remedy && broken->missing)
            return broken;
    return NULL;
}

const char *want_of_package(const struct run_test *test, const struct dependencies *needed)
{
    static const char *const signs[] = {"No module named '", "Cannot find module '",
                                        "Cannot find package '"};
    for (size_t i = 0; needed->remedy && test->message && i < COUNT_OF(signs); i++) {
        const char *name = strstr(test->message, signs[i]);
        name = name ? name + strlen(signs[i]) : "";
        if (!strchr("./#", *name))
            return text_format("%.*s is not installed; run: %s", (int)strcspn(name, "'\n"), name,
                               needed->remedy);
    }
    return NULL;
}

/* An import inside a function fails a test, and breaks nothing. Gives the first one's remedy. */
static const char *failed_for_package(const struct outcome *outcome, const struct outcome *excused,
                                      const struct dependencies *needed)
{
    for (size_t i = 0; i < outcome->count; i++) {
        const struct run_test *test = &outcome->items[i];
        if (test->status == TEST_FAILED && outcome_status(excused, test->id) != TEST_FAILED &&
            want_of_package(test, needed))
            return want_of_package(test, needed);
    }
    return NULL;
}

const char *why_unrunnable(const struct outcome *outcome, const struct dependencies *needed)
{
    const struct results_reply *facts = outcome->facts;
    const struct run_break *broken = uninstalled(outcome, needed),
                           *whole = outcome_break(outcome, NULL);
    /* A run that reached its end can be compared, even if its exit status is unexplained. */
    if (!broken && whole && !(facts->finished && whole->unaccounted))
        broken = whole;
    if (!broken && !outcome_count(outcome, TEST_PASSED) && !outcome_count(outcome, TEST_FAILED))
        list_each(entry, &outcome->breaks)
            broken = broken ?: entry->file ? entry : NULL;
    if (broken)
        return explain_break(broken, needed);
    const char *wanted = failed_for_package(outcome, &(struct outcome){0}, needed);
    if (wanted && !outcome_count(outcome, TEST_PASSED))
        return wanted;
    if (!facts->exit_status_only)
        return outcome->count ? NULL : "it found no tests; name the test command with --test";
    int exit_code = facts->exit_code;
    if (exit_code == 0)
        return NULL;
    return text_trim(text_format(
        "it exits with status %d%s\n%s", exit_code,
        needed->remedy ? text_format("; if a dependency is missing, run: %s", needed->remedy) : "",
        facts->output));
}

/* Of the base's test files, how many there are, and how many of them do not load in `outcome`. */
static size_t count_unloaded(const struct outcome *base, const struct outcome *outcome,
                             size_t *total)
{
    struct map files = {0};
    size_t unloaded = 0;
    for (size_t i = 0; i < base->count; i++)
        map_put(&files, base->items[i].file ?: "", base);
    list_each(broken, &base->breaks) {
        const char *file = broken->file;
        if (!file || broken->unaccounted || map_get(&files, file))
            continue;
        map_put(&files, file, base);
        unloaded += outcome_break(outcome, file) != NULL;
    }
    *total = files.count;
    return unloaded;
}

const char *why_mostly_red(const struct outcome *base, const struct outcome *later,
                           const struct dependencies *needed, bool *improved)
{
    size_t failing = 0, files = 0, unloaded = count_unloaded(base, later, &files);
    const char *example = NULL;
    *improved = unloaded < count_unloaded(base, base, &files);
    for (size_t i = 0; i < base->count; i++) {
        const struct run_test *test = &base->items[i];
        enum test_status now = outcome_status(later, test->id);
        if (test->status != TEST_FAILED)
            continue;
        *improved = *improved || now == TEST_PASSED;
        if (now == TEST_FAILED && !failing++)
            example = text_format("%s: %s", text_shorten(test->id, 300), test->message ?: "");
    }
    const char *what = NULL;
    if (base->count >= FEWEST_TO_JUDGE_BY && 2 * failing > base->count) {
        what = text_format("%zu of its %zu tests fail", failing, base->count);
    } else if (2 * unloaded > files) {
        what = text_format("%zu of its %zu test files do not load", unloaded, files);
        example = explain_break(outcome_first_break(base), needed);
    } else {
        return NULL;
    }
    return text_trim(text_format(
        "%s, with the patch or without; name the command that they pass under with --test%s%s\n%s",
        what, needed->remedy ? ", or if a dependency is missing, run: " : "", needed->remedy ?: "",
        example));
}

const char *newly_wanted_package(const struct outcome *outcome, const struct outcome *base,
                                 const struct dependencies *needed)
{
    const struct run_break *lacking = uninstalled(outcome, needed);
    return lacking ? explain_break(lacking, needed) : failed_for_package(outcome, base, needed);
}
