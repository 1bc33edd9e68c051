/* Compares the patched run with the base's, test by test. */
#include "front/gate/commands.h"
#include "front/gate/old_failures.h"
#include "front/gate/successor.h"

static const char *first_line(const struct run_break *broken)
{
    return text_split(broken->signature, '\n').items[0];
}

const struct run_break *old_break(const struct gate *gate, const struct trial *trial,
                                  const struct run_break *broken)
{
    const char *file = broken->file;
    const struct run_break *same = outcome_break(&trial->base, file);
    /* A run that breaks as a whole, or in a test, in a new way has lost more than the base did. */
    if (same && (!file || broken->test))
        return text_equal(first_line(same), first_line(broken)) &&
                       outcome_status(&trial->base, broken->test ?: "") != TEST_PASSED
                   ? same
                   : NULL;
    if (same || !gate_changes(gate, file, CHANGE_ADDED))
        return same;
    list_each(old, &trial->base.breaks)
        if (gate_changes(gate, old->file, CHANGE_DELETED) &&
            text_equal(first_line(old), first_line(broken)))
            return old;
    return NULL;
}

static struct finding finding_for_break(const struct trial *trial, const struct run_break *broken,
                                        const struct run_break *old)
{
    struct finding finding = {
        .code = old ? "unchecked" : "regression", .detail = broken->message, .path = broken->file};
    const char *subject = finding.path ?: trial->name, *what = "does not run";
    const char *when = old ? ", with the patch or without" : " with the patch";
    const struct run_test *test = outcome_find(&trial->patched, broken->test ?: "");
    if (test) {
        subject = text_shorten(finding.test = test->id, 300);
        what = broken->fate ?: "fails";
        finding.path = test->file;
        finding.line = test->line;
    } else if (broken->unaccounted) {
        what = "has a broken run";
    } else if (old && text_equal(first_line(old), first_line(broken))) {
        finding.code = "already-failing";
    } else if (old) {
        when = ", and for another reason with the patch than without";
    }
    finding.message = text_format("%s %s%s", subject, what, when);
    return finding;
}

static bool a_test_broke_the_run(const struct gate *gate, const struct trial *trial)
{
    list_each(broken, &trial->patched.breaks)
        if (broken->test && !old_break(gate, trial, broken))
            return true;
    return false;
}

/* Gives the ids of the tests that it blamed. */
static struct strings compare_breaks(struct gate *gate, const struct trial *trial)
{
    struct strings blamed = {0};
    struct map causes = {0};
    bool explained = a_test_broke_the_run(gate, trial);
    list_each(broken, &trial->patched.breaks) {
        /* A runner may also complain of the worker that it lost with that test. */
        if (explained && !broken->file && !broken->test)
            continue;
        struct finding finding = finding_for_break(trial, broken, old_break(gate, trial, broken));
        if (finding.test)
            strings_add(&blamed, finding.test);
        else
            finding.rerun = command_of_suite(gate->patched.suites[trial->suite].description);
        /* Twenty files that import one broken module are one finding. */
        const char *key = text_format("%s %s", finding.code, finding.test ?: first_line(broken));
        if (!map_get(&causes, key))
            gate_report(gate, finding);
        map_put(&causes, key, broken);
    }
    return blamed;
}

/* Under a wrapper such as make, a test that fails on both trees would hide a later fault. */
static void compare_endings(struct gate *gate, const struct trial *trial, size_t old_failures)
{
    const char *before = trial->base.facts ? trial->base.facts->ending : NULL;
    const char *after = trial->patched.facts->ending;
    if (!before || !after || text_equal(before, after) || outcome_break(&trial->patched, NULL) ||
        old_failures != outcome_count(&trial->base, TEST_FAILED) ||
        old_failures != outcome_count(&trial->patched, TEST_FAILED))
        return;
    const char *message = text_format(
        "%s has the same failing tests with the patch, and ends in another way", trial->name);
    gate_report(
        gate, (struct finding){.code = "unchecked",
                               .message = message,
                               .detail = text_format("%s\nWithout the patch: %s", after, before)});
}

/* Such a test is not new, and nothing shows that it ever passed. */
static bool could_not_run_before(const struct gate *gate, const struct trial *trial,
                                 const struct run_test *test)
{
    if (gate_changes(gate, test->file, CHANGE_ADDED) ||
        gate_changes(gate, test->file, CHANGE_MODIFIED))
        return false;
    return trial->unrunnable || (test->file && outcome_break(&trial->base, test->file));
}

static void report_new_failure(struct gate *gate, const struct trial *trial,
                               const struct run_test *test)
{
    const struct run_test *former = former_test(gate, trial, test);
    if (former && former->status == TEST_FAILED)
        gate_report_test(gate, "already-failing", test, "failed under its old name too", NULL);
    else if (could_not_run_before(gate, trial, test))
        gate_report_test(gate, "unchecked", test, "could not run without the patch, and fails",
                         test->message);
    else
        gate_report_test(gate, "regression", test,
                         outcome_find(&trial->base, test->id) ? "fails" : "is new, and fails",
                         test->message);
}

/* A cached pass goes stale when a test depends on the date, or on files that the key misses. */
static bool doubt_cached_base(struct gate *gate, struct trial *trial,
                              const struct suspects *suspects, struct error *err)
{
    for (size_t i = 0; trial->base_cached && i < suspects->count; i++)
        if (suspects->items[i].base_failed && !suspects->items[i].base_passed_alone)
            return renew_base(gate, trial, err);
    return true;
}

static void report_suspect(struct gate *gate, const struct trial *trial,
                           const struct suspect *suspect)
{
    if (suspect_is_flaky(suspect))
        report_flaky(gate, suspect);
    else if (!suspect->base_passed_alone &&
             outcome_status(&trial->base, suspect->test->id) == TEST_FAILED)
        gate_report_test(gate, "already-failing", suspect->test, "fails without the patch too",
                         NULL);
    else
        gate_report_test(gate, "regression", suspect->test,
                         suspect->other_passed ? "was steady, and now fails some of the time"
                                               : "passed before, and fails now",
                         suspect->test->message);
}

bool compare_with_base(struct gate *gate, struct trial *trial, struct error *err)
{
    struct suspects suspects = {0};
    struct strings old_failures = {0};
    struct map blamed = map_of(compare_breaks(gate, trial));
    for (size_t i = 0; i < trial->patched.count; i++) {
        const struct run_test *test = &trial->patched.items[i];
        enum test_status before = outcome_status(&trial->base, test->id);
        bool holds_when_pinned =
            !trial->pinned.facts || outcome_status(&trial->pinned, test->id) == TEST_PASSED;
        if (test->status == TEST_PASSED && before == TEST_FAILED && holds_when_pinned)
            gate_report_test(gate, "test-fixed", test, "failed before, and passes now", NULL);
        if (test->status != TEST_FAILED || map_get(&blamed, test->id))
            continue;
        if (before == TEST_PASSED)
            list_push(&suspects, (struct suspect){.test = test});
        else if (before == TEST_FAILED)
            strings_add(&old_failures, test->id);
        else
            report_new_failure(gate, trial, test);
    }
    compare_endings(gate, trial, old_failures.count);
    /* A run that a limit ended would only reach it again. */
    bool worth_rerunning = !trial->patched.facts->limit;
    if (!judge_old_failures(gate, trial, &old_failures, &suspects, err) ||
        (worth_rerunning && !rerun_suspects(gate, trial, &gate->patched, &suspects, err)) ||
        !doubt_cached_base(gate, trial, &suspects, err))
        return false;
    for (size_t i = 0; i < suspects.count; i++)
        report_suspect(gate, trial, &suspects.items[i]);
    return true;
}
