/* Judges the run of the base's tests on the patched source. */
#include "front/gate/rerun.h"
#include "front/gate/successor.h"

static const char *blame(const struct pinning *pinning, const char *what)
{
    const char *hooks = text_shorten(strings_join(&pinning->runner, ", "), 300);
    if (!pinning->tests.count)
        return text_format("%s once the patch's change to %s is undone", what, hooks);
    return text_format("%s on the new code in the base's version; the patch changes the tests%s%s",
                       what, *hooks ? " and " : "", hooks);
}

/* Two versions of the test ran, so say what became of each. */
static const char *blame_failure(const struct trial *trial, const char *id, bool failed_before)
{
    if (!trial->pinning.tests.count || outcome_status(&trial->patched, id) != TEST_PASSED)
        return blame(&trial->pinning, failed_before ? "still fails" : "fails");
    return text_format("passes only as the patch rewrote the tests; the base's version of it %s",
                       failed_before ? "fails on the old code and on the new"
                                     : "fails on the new code");
}

/* Only a change to tests can be a deliberate change of expectations. */
static void report(struct gate *gate, const struct pinning *pinning, const struct run_test *test,
                   const char *what)
{
    struct run_test blamed = *test;
    if (!pinning->tests.count) {
        blamed.file = pinning->runner.items[0];
        blamed.line = 0;
    }
    gate_report_test(gate, pinning->tests.count ? "expectation-changed" : "regression", &blamed,
                     what, test->message);
}

/* The base's Makefile may name a source file that the patch renames. */
static bool may_be_the_build(const struct trial *trial)
{
    return trial->pinning.only_build_files &&
           (trial->by_exit_status ? outcome_count(&trial->pinned, TEST_FAILED) > 0
                                  : !trial->pinned.count && outcome_break(&trial->pinned, NULL));
}

static void report_breaks(struct gate *gate, const struct trial *trial)
{
    list_each(broken, &trial->pinned.breaks) {
        const char *file = broken->file;
        bool old = old_break(gate, trial, broken);
        struct run_test stand_in = {.id = broken->test ?: file ?: trial->name,
                                .file = file,
                                .message = broken->message};
        if (outcome_break(&trial->patched, file))
            continue;
        if (old)
            gate_report_test(gate, "expectation-changed", &stand_in,
                             blame(&trial->pinning, "still does not run"), stand_in.message);
        else
            report(gate, &trial->pinning, &stand_in,
                   blame(&trial->pinning, broken->fate
                                              ?: broken->unaccounted ? "has a broken run"
                                                                     : "does not run"));
    }
}

static void report_unseen(struct gate *gate, const struct trial *trial)
{
    struct families base = families_of(&trial->base), pinned = families_of(&trial->pinned);
    for (size_t i = 0; i < trial->base.count; i++) {
        const struct run_test *test = &trial->base.items[i];
        enum test_status status = outcome_status(&trial->pinned, test->id);
        enum test_status patched = outcome_status(&trial->patched, test->id);
        bool seen = status == TEST_PASSED || status == TEST_FAILED ||
                    (status == TEST_ABSENT && same_function_survives(test, &base, &pinned));
        /* Anything else is a removal, and reported as one. */
        if (!seen && patched == TEST_PASSED &&
            (test->status == TEST_PASSED || test->status == TEST_FAILED))
            report(gate, &trial->pinning, test, blame(&trial->pinning, "does not run"));
    }
}

/* Such a test has its finding with the break, and a rerun would only hang or crash again. */
static bool is_blamed(const struct trial *trial, const struct run_test *test)
{
    list_each(broken, &trial->pinned.breaks)
        if (text_equal(broken->test, test->id))
            return !outcome_break(&trial->patched, broken->file);
    return false;
}

bool compare_pinned(struct gate *gate, struct trial *trial, struct error *err)
{
    struct run_test whole = {.id = trial->name, .message = trial->pinned.facts->output};
    if (may_be_the_build(trial)) {
        whole.file = trial->pinning.runner.items[0];
        gate_report_test(gate, "unchecked", &whole, blame(&trial->pinning, "fails"), whole.message);
        return true;
    }
    report_breaks(gate, trial);
    if (!outcome_has_new_break(&trial->pinned, &trial->base))
        report_unseen(gate, trial);
    struct suspects suspects = {0};
    for (size_t i = 0; i < trial->pinned.count; i++) {
        const struct run_test *test = &trial->pinned.items[i];
        enum test_status before = outcome_status(&trial->base, test->id);
        enum test_status patched = outcome_status(&trial->patched, test->id);
        if (test->status != TEST_FAILED || patched == TEST_FAILED || is_blamed(trial, test))
            continue;
        if (before == TEST_PASSED)
            list_push(&suspects, (struct suspect){.test = test});
        else if (before != TEST_FAILED && !outcome_break(&trial->base, test->file))
            report(gate, &trial->pinning, test, blame_failure(trial, test->id, false));
        else
            gate_report_test(gate, "expectation-changed", test,
                             blame_failure(trial, test->id, true), test->message);
    }
    if (!rerun_suspects(gate, trial, &trial->pinning.tree, &suspects, err))
        return false;
    for (size_t i = 0; i < suspects.count; i++) {
        if (suspect_is_flaky(&suspects.items[i]))
            report_flaky(gate, &suspects.items[i]);
        else
            report(gate, &trial->pinning, suspects.items[i].test,
                   blame_failure(trial, suspects.items[i].test->id, false));
    }
    return true;
}
