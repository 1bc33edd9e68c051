#include "front/gate/unrunnable.h"

#include <string.h>

static const char *explain_break(const cJSON *broken, const struct dependencies *needed)
{
    const char *missing = json_text(broken, "missing", NULL);
    const char *cause = json_text(broken, "message", "");
    if (!missing)
        return cause;
    return text_format("%s is not installed; %s\n%s", missing,
                       needed->remedy ? text_format("run: %s", needed->remedy)
                                      : "install it where the tests' toolchain finds it",
                       cause);
}

/* A break for want of a package, in a project whose declared packages are not all there. */
static const cJSON *uninstalled(const struct outcome *outcome, const struct dependencies *needed)
{
    json_each(broken, json_get(outcome->facts, "breaks"))
        if (needed->remedy && json_text(broken, "missing", NULL))
            return broken;
    return NULL;
}

const char *want_of_package(const struct test *test, const struct dependencies *needed)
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
        const struct test *test = &outcome->items[i];
        if (test->status == TEST_FAILED && outcome_status(excused, test->id) != TEST_FAILED &&
            want_of_package(test, needed))
            return want_of_package(test, needed);
    }
    return NULL;
}

const char *why_unrunnable(const struct outcome *outcome, const struct dependencies *needed)
{
    const cJSON *facts = outcome->facts, *broken = uninstalled(outcome, needed);
    if (!broken)
        broken = outcome_break(outcome, NULL);
    if (!broken && !outcome_count(outcome, TEST_PASSED) && !outcome_count(outcome, TEST_FAILED))
        broken = json_first(json_get(facts, "breaks"));
    if (broken)
        return explain_break(broken, needed);
    const char *wanted = failed_for_package(outcome, &(struct outcome){0}, needed);
    if (wanted && !outcome_count(outcome, TEST_PASSED))
        return wanted;
    if (!json_true(facts, "exit_status_only"))
        return outcome->count ? NULL : "it found no tests; name the test command with --test";
    int exit_code = json_int(facts, "exit_code", -1);
    if (exit_code == 0)
        return NULL;
    return text_trim(text_format(
        "it exits with status %d%s\n%s", exit_code,
        needed->remedy ? text_format("; if a dependency is missing, run: %s", needed->remedy) : "",
        json_text(facts, "output", "")));
}

const char *newly_wanted_package(const struct outcome *outcome, const struct outcome *base,
                                 const struct dependencies *needed)
{
    const cJSON *lacking = uninstalled(outcome, needed);
    return lacking ? explain_break(lacking, needed) : failed_for_package(outcome, base, needed);
}
