#include "front/gate/old_failures.h"

#include "front/gate/coverage.h"
#include "front/gate/unrunnable.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"

#include <ctype.h>
#include <string.h>

static bool rerun(struct gate *gate, const struct trial *trial, struct suite_run *run,
                  const struct strings *ids, struct error *err)
{
    run->plan.only = selection_of(trial, ids);
    if (!suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    steady_ids(trial, &run->outcome);
    return true;
}

static const struct run_test *failure_in(const struct outcome *outcome, const char *id)
{
    return outcome_status(outcome, id) == TEST_FAILED ? outcome_find(outcome, id) : NULL;
}

/* Those of letters alone: a word with a digit in it is a value. */
static struct strings plain_words(const char *text)
{
    struct strings words = {0};
    for (const char *at = text, *end = NULL; *at; at = end + (*end != '\0')) {
        bool plain = true;
        for (end = at; isalnum((unsigned char)*end); end++)
            plain = plain && isalpha((unsigned char)*end);
        if (plain && end > at)
            strings_add(&words, text_copy(at, (size_t)(end - at)));
    }
    return words;
}

/* `again` is another failure on the base, or NULL. If the base's own two differ, their values are
 * random, and only the words that they share describe the failure. */
static bool fails_alike(const struct gate *gate, const struct run_test *before,
                        const struct run_test *again, const struct run_test *after)
{
    bool moved = before->failed_at && after->failed_at && before->failed_at != after->failed_at &&
                 !gate_changes(gate, after->file, CHANGE_MODIFIED);
    if (again && again->failed_at == after->failed_at &&
        text_equal(again->signature, after->signature))
        return true;
    if (moved)
        return false;
    if (!again || text_equal(before->signature, again->signature))
        return text_equal(before->signature, after->signature);
    struct strings first = plain_words(before->signature), second = plain_words(again->signature);
    struct strings third = plain_words(after->signature);
    strings_each(word, &first)
        if (strlen(word) > 2 && strings_contain(&second, word) && !strings_contain(&third, word))
            return false;
    return true;
}

/* What cannot be measured may have been executed. */
static bool executes_change(const struct gate *gate, const struct outcome *outcome)
{
    struct measurements *measurements = arena_new(struct measurements, 1);
    list_push(measurements, outcome);
    list_each(facts, &gate->source.files) {
        struct file_lines file = gather_lines(measurements, facts->path);
        if (facts->deleted_units.count)
            return true;
        list_each(unit, &facts->units)
            if (!unit_missed(unit, &file))
                return true;
    }
    return false;
}

static void excuse(struct gate *gate, const struct run_test *test)
{
    gate_report_test(gate, "already-failing", test, "fails without the patch too",
                     want_of_package(test, &gate->base.dependencies));
}

/* Runs them once more on each tree, which may yet show that they vary of themselves. */
static bool judge_changed_failures(struct gate *gate, const struct trial *trial,
                                   const struct strings *ids, struct error *err)
{
    struct suite_run *base = suite_run_new(&gate->base, trial->suite);
    struct suite_run *patched = suite_run_new(&gate->patched, trial->suite);
    patched->plan.coverage = gate_changed_code(gate);
    patched->plan.count_failures = true;
    patched->plan.budgets = trial->budgets;
    progress("comparing how %zu test%s on both trees", ids->count,
             ids->count == 1 ? " fails" : "s fail");
    if (!rerun(gate, trial, base, ids, err) || !rerun(gate, trial, patched, ids, err))
        return false;
    bool executed = executes_change(gate, &patched->outcome);
    strings_each(id, ids) {
        const struct run_test *before = outcome_find(&trial->base, id);
        const struct run_test *after = outcome_find(&trial->patched, id);
        bool alike = fails_alike(gate, before, failure_in(&base->outcome, id), after);
        if ((!executed && failure_in(&patched->outcome, id)) || (alike && !after->cross_device))
            excuse(gate, after);
        else if (alike)
            gate_report_test(gate, "unchecked", after,
                             "executes the change, and fails because the sandbox keeps its "
                             "directories on different file systems",
                             after->message);
        else
            gate_report_test(gate, "unchecked", after,
                             "failed before, and fails in another way with the patch",
                             text_format("%s\nWithout the patch: %s", after->message ?: "",
                                         text_split(before->message ?: "", '\n').items[0]));
    }
    return true;
}

/* One failure on the base may have been bad luck, and would excuse breaking the test for good. */
bool judge_old_failures(struct gate *gate, struct trial *trial, const struct strings *ids,
                        struct suspects *suspects, struct error *err)
{
    if (!ids->count)
        return true;
    struct suite_run *again = suite_run_new(&gate->base, trial->suite);
    progress("confirming %zu failure%s on the base", ids->count, plural(ids->count));
    if (!rerun(gate, trial, again, ids, err))
        return false;
    /* A test that cannot run alone confirms nothing, so the whole suite has to. */
    bool unseen = false;
    strings_each(id, ids)
        unseen |= !trial->by_exit_status && outcome_status(&again->outcome, id) == TEST_ABSENT;
    if (unseen && trial->base_cached && !renew_base(gate, trial, err))
        return false;
    struct strings changed = {0};
    strings_each(id, ids) {
        const struct run_test *test = outcome_find(&trial->patched, id);
        const struct run_test *before = failure_in(&trial->base, id);
        if (outcome_status(&again->outcome, id) == TEST_PASSED ||
            outcome_status(&trial->base, id) == TEST_PASSED)
            list_push(suspects, (struct suspect){
                                    .test = test, .base_passed_alone = true, .base_failed = true});
        else if (before && (test->cross_device ||
                            !fails_alike(gate, before, failure_in(&again->outcome, id), test)))
            strings_add(&changed, id);
        else
            excuse(gate, test);
    }
    return !changed.count || judge_changed_failures(gate, trial, &changed, err);
}
