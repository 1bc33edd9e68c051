#include "front/gate/staleness.h"

#include "front/gate/rerun.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"

/* How many of the base's passing tests have that status in `later`. */
static size_t count_turned(const struct trial *trial, const struct outcome *later,
                           enum test_status status)
{
    size_t count = 0;
    list_each(test, &trial->base)
        count += test->status == TEST_PASSED && outcome_status(later, test->id) == status;
    return count;
}

static bool may_be_stale(const struct trial *trial)
{
    const struct outcome *later = trial->pinned.facts ? &trial->pinned : &trial->patched;
    list_each(test, later)
        if (test->status != TEST_PASSED && test->status != TEST_FAILED &&
            outcome_status(&trial->base, test->id) == TEST_PASSED)
            return true;
    return count_turned(trial, later, TEST_FAILED) > MOST_SUSPECTS ||
           outcome_has_new_break(later, &trial->base);
}

/* Whether something could not be built or loaded, and the base had no trouble there. */
static bool is_new_load_break(const struct gate *gate, const struct trial *trial,
                              const struct run_break *broken)
{
    return !broken->test && !broken->unaccounted && !outcome_break(&trial->base, broken->file) &&
           !old_break(gate, trial, broken);
}

static bool is_in_broken_file(const struct gate *gate, const struct trial *trial,
                              const struct run_test *test)
{
    const struct run_break *broken = test->file ? outcome_break(&trial->patched, test->file) : NULL;
    return broken && is_new_load_break(gate, trial, broken);
}

/* The quickest test that the damage seems to have cost, or NULL. Where files of tests do not load,
 * only one of theirs shows that they still do on the base. */
static const struct run_test *choose_witness(const struct gate *gate, const struct trial *trial)
{
    const struct outcome *patched = &trial->patched;
    bool many_fail = count_turned(trial, patched, TEST_FAILED) > MOST_SUSPECTS;
    bool breaks = false, breaks_tests = false;
    list_each(broken, &patched->breaks)
        breaks = breaks || is_new_load_break(gate, trial, broken);
    list_each(test, &trial->base)
        breaks_tests = breaks_tests || is_in_broken_file(gate, trial, test);
    const struct run_test *witness = NULL;
    list_each(test, &trial->base) {
        enum test_status now = outcome_status(patched, test->id);
        bool is_lost = now == TEST_ABSENT &&
                       (breaks_tests ? is_in_broken_file(gate, trial, test)
                                     : breaks && !gate_changes(gate, test->file, CHANGE_DELETED));
        if (test->status == TEST_PASSED && (is_lost || (many_fail && now == TEST_FAILED)) &&
            (!witness || test->ms < witness->ms))
            witness = test;
    }
    return witness;
}

static bool repeats_damage(const struct gate *gate, const struct trial *trial,
                           const struct outcome *again, const char *id)
{
    if (outcome_find(&trial->patched, id))
        return outcome_status(again, id) == TEST_FAILED;
    list_each(broken, &again->breaks) {
        const struct run_break *first = outcome_break(&trial->patched, broken->file);
        if (first && is_new_load_break(gate, trial, first) &&
            (first->file || text_equal(first->signature, broken->signature)))
            return true;
    }
    return false;
}

bool confirm_damage(struct gate *gate, const struct trial *trial, bool *confirmed,
                    struct error *err)
{
    *confirmed = false;
    const struct run_test *witness = choose_witness(gate, trial);
    if (!witness || !regression_rejects(gate) || !can_select(gate, trial) ||
        trial->patched.facts->limit)
        return true;
    enum { ON_BASE, ON_PATCHED, TREES };
    struct suite_run *runs = arena_new(struct suite_run, TREES);
    for (int i = 0; i < TREES; i++) {
        runs[i] = (struct suite_run){.tree = i == ON_BASE ? gate->base : gate->patched,
                                     .suite = trial->suite,
                                     .plan.budgets = trial->budgets};
        strings_add(&runs[i].plan.only, witness->id);
    }
    /* A build for coverage may fail in words of its own. */
    runs[ON_PATCHED].plan.coverage = gate_changed_code(gate);
    progress("trying one test on both trees");
    if (!suite_run_all(&gate->sandbox, runs, TREES, err))
        return false;
    const struct outcome *on_base = &runs[ON_BASE].outcome;
    *confirmed = outcome_status(on_base, witness->id) == TEST_PASSED &&
                 !outcome_has_new_break(on_base, &trial->base) &&
                 repeats_damage(gate, trial, &runs[ON_PATCHED].outcome, witness->id);
    return true;
}

bool refresh_stale_base(struct gate *gate, struct trial *trial, struct error *err)
{
    if (!trial->base_cached || trial->base_fresh || !may_be_stale(trial))
        return true;
    /* One sure regression settles the verdict, whatever else has gone stale. */
    bool confirmed = false;
    return confirm_damage(gate, trial, &confirmed, err) &&
           (confirmed || renew_base(gate, trial, err));
}
