#include "front/gate/rerun.h"

#include "common/units.h"
#include "front/report/progress.h"

/* Tests that fail half of the time all look steady on both trees for this long once in 256 gates.
 */
#define ROUNDS_FOR_ONE 4
#define ROUNDS_FOR_SEVERAL 2
#define ROUNDS_IF_VARYING 24
#define MOST_SUSPECTS 50
#define LEAST_BUDGET_MS 120000
#define BUDGET_IN_RUNS 3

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

static struct strings undecided(const struct suspects *suspects, unsigned round)
{
    struct strings ids = {0};
    unsigned rounds_if_steady = suspects->count == 1 ? ROUNDS_FOR_ONE : ROUNDS_FOR_SEVERAL;
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *suspect = &suspects->items[i];
        bool varies = suspect->other_passed || varies_on_base(suspect);
        /* So many new failures are no accident. */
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
        suspect->base_failed |= on_base == TEST_FAILED;
        suspect->other_passed |= outcome_status(other, suspect->test->id) == TEST_PASSED;
    }
}

bool rerun_suspects(struct gate *gate, const struct trial *trial, const struct tree *other,
                    struct suspects *suspects, struct error *err)
{
    uint64_t budget =
        LEAST_BUDGET_MS + BUDGET_IN_RUNS * (uint64_t)json_int(trial->base.facts, "wall_ms", 0);
    uint64_t deadline = monotonic_ms() + budget;
    for (unsigned round = 0; monotonic_ms() < deadline; round++) {
        struct strings ids = undecided(suspects, round);
        if (!ids.count)
            break;
        progress("rerunning %zu test%s", ids.count, plural(ids.count));
        const struct strings everything = {0};
        struct suite_run *runs = arena_new(struct suite_run, 2);
        for (size_t i = 0; i < 2; i++)
            runs[i] = (struct suite_run){.tree = i ? *other : gate->base,
                                         .suite = trial->suite,
                                         .only = trial->by_exit_status ? everything : ids,
                                         .timeout_ms = budget};
        if (!suite_run_all(&gate->sandbox, runs, 2, err))
            return false;
        for (size_t i = 0; i < 2 && trial->by_exit_status; i++)
            outcome_use_exit_status(&runs[i].outcome, trial->name);
        take_note(suspects, &runs[0].outcome, &runs[1].outcome);
    }
    return true;
}
