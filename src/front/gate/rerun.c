#include "front/gate/rerun.h"

#include "common/files.h"
#include "common/units.h"
#include "front/gate/base_cache.h"
#include "front/gate/coverage.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"

/* Tests that fail half of the time all look steady on both trees for this long once in 256 gates.
 */
#define ROUNDS_FOR_ONE 4
#define ROUNDS_FOR_SEVERAL 2
/* A second failure inside the changed code is the likeliest kind there is. */
#define ROUNDS_IF_IN_CHANGE 1
#define ROUNDS_IF_VARYING 24
#define LEAST_BUDGET_MS 120000
#define BUDGET_IN_RUNS 3
#define UNSTEADY (-1)

/* Passing alone matters: a test that needs its neighbours fails every rerun without varying. */
static bool varies_on_base(const struct suspect *suspect)
{
    return suspect->base_failed && suspect->base_passed_alone;
}

bool suspect_is_flaky(const struct suspect *suspect)
{
    return suspect->other_passed && varies_on_base(suspect);
}

void report_flaky(struct gate *gate, const struct suspect *suspect)
{
    gate_report_test(gate, "flaky", suspect->test, "passes and fails, with the patch and without",
                     suspect->test->message);
}

static struct strings undecided(const struct suspects *suspects, unsigned round,
                                unsigned rounds_if_steady)
{
    struct strings ids = {0};
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *suspect = &suspects->items[i];
        bool varies = suspect->other_passed || varies_on_base(suspect);
        if (suspects->count > MOST_SUSPECTS && !varies)
            continue;
        if (!suspect_is_flaky(suspect) && round < (varies ? ROUNDS_IF_VARYING : rounds_if_steady))
            strings_add(&ids, suspect->test->id);
    }
    return ids;
}

static void take_note(struct suspects *suspects, const struct outcome *base,
                      const struct outcome *other)
{
    for (size_t i = 0; i < suspects->count; i++) {
        struct suspect *suspect = &suspects->items[i];
        enum test_status on_base = outcome_status(base, suspect->test->id);
        suspect->base_passed_alone |= on_base == TEST_PASSED;
        suspect->base_passes += on_base == TEST_PASSED;
        suspect->base_failed |= on_base == TEST_FAILED;
        suspect->other_passed |= outcome_status(other, suspect->test->id) == TEST_PASSED;
    }
}

/* The jobs of a batch break the same tests, and need not each show them steady on the base. */
static void share_base_passes(const struct gate *gate, const struct trial *trial,
                              struct suspects *suspects)
{
    if (!gate->request->batch || !suspects->count || suspects->count > MOST_SUSPECTS)
        return;
    SCOPED_FD entry = base_cache_claim(gate, trial->suite, "passes alone");
    cJSON *shared = base_cache_read(entry);
    if (!base_cache_is_fresh(gate, shared))
        base_cache_stamp(gate, shared = cJSON_CreateObject());
    cJSON *passes = json_object_at(shared, "passes");
    for (size_t i = 0; i < suspects->count; i++) {
        struct suspect *suspect = &suspects->items[i];
        int known = json_int(passes, suspect->test->id, 0);
        if (suspect->base_failed || known == UNSTEADY)
            known = UNSTEADY;
        else if (known < (int)suspect->base_passes)
            known = (int)suspect->base_passes;
        json_set_number(passes, suspect->test->id, known);
        suspect->base_passes = known == UNSTEADY ? 0 : (unsigned)known;
        suspect->base_passed_alone |= suspect->base_passes > 0;
    }
    base_cache_write(entry, shared);
}

static bool base_is_known(const struct suspects *suspects, unsigned round)
{
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].base_passes <= round || suspects->items[i].other_passed)
            return false;
    return true;
}

/* A base that passed them minutes ago has nothing to add to a second failure in the change. */
static bool base_may_be_spared(const struct trial *trial, const struct suspects *suspects)
{
    list_each(suspect, suspects)
        if (outcome_status(&trial->base, suspect->test->id) != TEST_PASSED)
            return false;
    return trial->base_recent && trial->patched.coverage.count;
}

static bool all_fail(const struct outcome *outcome, const struct strings *ids)
{
    strings_each(id, ids)
        if (outcome_status(outcome, id) != TEST_FAILED)
            return false;
    return true;
}

bool rerun_suspects(struct gate *gate, const struct trial *trial, const struct tree *other,
                    struct suspects *suspects, struct error *err)
{
    if (recall_suspects(trial, other, suspects))
        return true;
    uint64_t budget =
        LEAST_BUDGET_MS + BUDGET_IN_RUNS * (trial->base.facts ?: trial->patched.facts)->wall_ms;
    uint64_t deadline = monotonic_ms() + budget;
    share_base_passes(gate, trial, suspects);
    unsigned rounds_if_steady = suspects->count == 1 ? ROUNDS_FOR_ONE : ROUNDS_FOR_SEVERAL;
    for (unsigned round = 0; monotonic_ms() < deadline; round++) {
        struct strings ids = undecided(suspects, round, rounds_if_steady);
        if (!ids.count)
            break;
        progress("rerunning %zu test%s", ids.count, plural(ids.count));
        struct suite_run *runs = arena_new(struct suite_run, 2);
        size_t count = base_is_known(suspects, round) ? 1 : 2;
        for (size_t i = 0; i < count; i++)
            runs[i] = (struct suite_run){.tree = i ? gate->base : *other,
                                         .suite = trial->suite,
                                         .plan.only = selection_of(trial, &ids),
                                         .plan.budgets = trial->budgets,
                                         .timeout_ms = budget};
        if (round == 0) {
            runs->plan.coverage = gate_changed_code(gate);
            runs->plan.count_failures = true;
        }
        size_t at_once = round == 0 && base_may_be_spared(trial, suspects) ? 1 : count;
        if (!suite_run_all(&gate->sandbox, runs, at_once, err))
            return false;
        bool in_change = round == 0 && ran_changed_function(gate, &runs->outcome);
        if (in_change)
            rounds_if_steady = ROUNDS_IF_IN_CHANGE;
        if (in_change && all_fail(&runs->outcome, &ids))
            count = at_once;
        if (!suite_run_all(&gate->sandbox, runs + at_once, count - at_once, err))
            return false;
        for (size_t i = 0; i < count && trial->by_exit_status; i++)
            outcome_use_exit_status(&runs[i].outcome, trial->name);
        for (size_t i = 0; i < count; i++)
            steady_ids(trial, &runs[i].outcome);
        take_note(suspects, &runs[1].outcome, &runs[0].outcome);
    }
    share_base_passes(gate, trial, suspects);
    return true;
}
