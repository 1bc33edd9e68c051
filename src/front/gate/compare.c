/* Compares the patched run with the base's, test by test. */
#include "front/gate/rerun.h"
#include "front/gate/successor.h"
#include "front/gate/unrunnable.h"
#include "front/progress/progress.h"

#define FIRST_SIGNAL_STATUS 129
#define LAST_SIGNAL_STATUS 159

static const char *first_line(const cJSON *broken)
{
    return text_split(json_text(broken, "message", ""), '\n').items[0];
}

/* Whether the base has this break too, in the same file or in one that the patch renames. */
static bool is_old_break(const struct gate *gate, const struct trial *trial, const cJSON *broken)
{
    const char *file = json_text(broken, "file", NULL);
    if (outcome_break(&trial->base, file))
        return true;
    if (!gate_changes(gate, file, CHANGE_ADDED))
        return false;
    json_each(old, json_get(trial->base.facts, "breaks"))
        if (gate_changes(gate, json_text(old, "file", NULL), CHANGE_DELETED) &&
            text_equal(first_line(old), first_line(broken)))
            return true;
    return false;
}

static void compare_breaks(struct gate *gate, const struct trial *trial)
{
    struct strings causes = {0};
    json_each(broken, json_get(trial->patched.facts, "breaks")) {
        const char *file = json_text(broken, "file", NULL),
                   *cause = json_text(broken, "message", "");
        bool old = is_old_break(gate, trial, broken);
        /* Twenty files that import one broken module are one finding. */
        const char *key = text_format("%d %s", old, first_line(broken));
        if (strings_contain(&causes, key))
            continue;
        strings_add(&causes, key);
        const char *message = text_format("%s does not run%s", file ? file : trial->name,
                                          old ? ", with the patch or without" : " with the patch");
        gate_report(gate, (struct finding){.code = old ? "already-failing" : "regression",
                                           .message = message,
                                           .detail = cause,
                                           .path = file});
    }
}

static bool went_wrong(const struct outcome *outcome)
{
    return json_first(json_get(outcome->facts, "breaks")) || outcome_count(outcome, TEST_FAILED);
}

/* The planted test accounts for the status that it gives on the base, and for no crash. */
static bool is_habitual(const struct trial *trial, const struct outcome *outcome, int exit_code)
{
    int before = json_int(trial->base.facts, "exit_code", 0);
    bool planted = json_get(outcome->facts, "canary");
    if (went_wrong(&trial->base))
        return exit_code == before ? planted || !outcome_count(&trial->base, TEST_FAILED)
                                   : planted && exit_code < FIRST_SIGNAL_STATUS;
    return exit_code == before || (planted && !json_get(trial->base.facts, "canary"));
}

bool exits_badly(const struct trial *trial, const struct outcome *outcome)
{
    int exit_code = json_int(outcome->facts, "exit_code", -1);
    if (!went_wrong(outcome))
        return exit_code != 0 && !is_habitual(trial, outcome, exit_code);
    /* No failed test accounts for a crash after the last one. Mocha exits with their number. */
    return (size_t)exit_code != outcome_count(outcome, TEST_FAILED) &&
           exit_code >= FIRST_SIGNAL_STATUS && exit_code <= LAST_SIGNAL_STATUS &&
           exit_code != json_int(trial->base.facts, "exit_code", 0) && !trial->by_exit_status &&
           !outcome_has_new_break(outcome, &trial->base);
}

static void compare_exit_status(struct gate *gate, const struct trial *trial)
{
    const cJSON *facts = trial->patched.facts;
    if (!exits_badly(trial, &trial->patched))
        return;
    const char *message = text_format("%s exits with status %d, and no test result explains that",
                                      trial->name, json_int(facts, "exit_code", -1));
    gate_report(gate, (struct finding){.code = "regression",
                                       .message = message,
                                       .detail = json_text(facts, "output", NULL)});
}

/* One failure on the base may have been bad luck, and would excuse breaking the test for good. */
static bool confirm_old_failures(struct gate *gate, struct trial *trial, const struct strings *ids,
                                 struct suspects *suspects, struct error *err)
{
    struct suite_run *again = suite_run_new(&gate->base, trial->suite);
    again->only = *ids;
    if (ids->count) {
        progress("confirming %zu failure%s on the base", ids->count, plural(ids->count));
        if (!suite_run_all(&gate->sandbox, again, 1, err))
            return false;
    }
    /* A test that cannot run alone confirms nothing, so the whole suite has to. */
    bool unseen = false;
    strings_each(id, ids)
        unseen |= !trial->by_exit_status && outcome_status(&again->outcome, id) == TEST_ABSENT;
    if (unseen && trial->base_cached && !renew_base(gate, trial, err))
        return false;
    strings_each(id, ids) {
        const struct test *test = outcome_find(&trial->patched, id);
        if (outcome_status(&again->outcome, id) == TEST_PASSED ||
            outcome_status(&trial->base, id) == TEST_PASSED)
            list_push(suspects, (struct suspect){
                                    .test = test, .base_passed_alone = true, .base_failed = true});
        else
            gate_report_test(gate, "already-failing", test, "fails without the patch too",
                             want_of_package(test, &gate->base.dependencies));
    }
    return true;
}

/* Such a test is not new, and nothing shows that it ever passed. */
static bool could_not_run_before(const struct gate *gate, const struct trial *trial,
                                 const struct test *test)
{
    if (gate_changes(gate, test->file, CHANGE_ADDED) ||
        gate_changes(gate, test->file, CHANGE_MODIFIED))
        return false;
    return trial->unrunnable || (test->file && outcome_break(&trial->base, test->file));
}

static void report_new_failure(struct gate *gate, const struct trial *trial,
                               const struct test *test)
{
    const struct test *former = former_test(gate, trial, test);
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
    compare_breaks(gate, trial);
    compare_exit_status(gate, trial);
    for (size_t i = 0; i < trial->patched.count; i++) {
        const struct test *test = &trial->patched.items[i];
        enum test_status before = outcome_status(&trial->base, test->id);
        bool holds_when_pinned =
            !trial->pinned.facts || outcome_status(&trial->pinned, test->id) == TEST_PASSED;
        if (test->status == TEST_PASSED && before == TEST_FAILED && holds_when_pinned)
            gate_report_test(gate, "test-fixed", test, "failed before, and passes now", NULL);
        if (test->status != TEST_FAILED)
            continue;
        if (before == TEST_PASSED)
            list_push(&suspects, (struct suspect){.test = test});
        else if (before == TEST_FAILED)
            strings_add(&old_failures, test->id);
        else
            report_new_failure(gate, trial, test);
    }
    /* A run that a limit ended would only reach it again. */
    bool worth_rerunning = !json_get(trial->patched.facts, "limit");
    if (!confirm_old_failures(gate, trial, &old_failures, &suspects, err) ||
        (worth_rerunning && !rerun_suspects(gate, trial, &gate->patched, &suspects, err)) ||
        !doubt_cached_base(gate, trial, &suspects, err))
        return false;
    for (size_t i = 0; i < suspects.count; i++)
        report_suspect(gate, trial, &suspects.items[i]);
    return true;
}
