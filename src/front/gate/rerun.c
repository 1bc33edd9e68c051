#include "front/gate/rerun.h"

#include "common/units.h"
#include "front/gate/coverage.h"
#include "front/gate/probes.h"
#include "front/gate/steadiness.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"

#include <sys/param.h>

/* A test that fails half of the time looks steady for this long once in 256 gates. */
#define ROUNDS_FOR_ONE 4
#define ROUNDS_FOR_SEVERAL 2
/* A second failure inside the changed code is the likeliest kind there is. */
#define ROUNDS_IF_IN_CHANGE 1
#define ROUNDS_IF_VARYING 24
#define LEAST_BUDGET_MS 120000
#define BUDGET_IN_RUNS 3

/* Passing alone matters: a test that needs its neighbours fails every rerun without varying. */
bool suspect_varies_on_base(const struct suspect *suspect)
{
    return suspect->base_failed && suspect->base_passed_alone;
}

bool suspect_is_flaky(const struct suspect *suspect)
{
    return suspect->other_passed && suspect_varies_on_base(suspect);
}

void report_flaky(struct gate *gate, const struct suspect *suspect)
{
    gate_report_test(gate, "flaky", suspect->test, "passes and fails, with the patch and without",
                     suspect->test->message);
}

static bool varies(const struct suspect *suspect)
{
    return suspect->varied_before || suspect->other_passed || suspect_varies_on_base(suspect);
}

static void take_note(struct suspects *suspects, const struct outcome *outcome, bool on_base)
{
    list_each(suspect, suspects) {
        enum test_status status = outcome_status(outcome, suspect->test->id);
        suspect->base_passed_alone |= on_base && status == TEST_PASSED;
        suspect->base_passes += on_base && status == TEST_PASSED;
        suspect->base_failed |= on_base && status == TEST_FAILED;
        suspect->other_passed |= !on_base && status == TEST_PASSED;
    }
}

struct reruns {
    struct gate *gate;
    const struct trial *trial;
    const struct tree *other;
    struct suspects *suspects;
    uint64_t budget_ms;
    unsigned rounds_if_steady;
    unsigned on_other, on_base; /* how many there have been */
};

static unsigned fewest_base_passes(const struct suspects *suspects)
{
    unsigned fewest = ROUNDS_FOR_ONE;
    list_each(suspect, suspects)
        fewest = suspect->base_passes < fewest ? suspect->base_passes : fewest;
    return fewest;
}

/* How many more runs on that tree could change what the test is taken for. */
static unsigned lacking(const struct reruns *reruns, const struct suspect *suspect, bool on_base)
{
    if (on_base ? suspect_varies_on_base(suspect) : suspect->other_passed)
        return 0;
    unsigned done = on_base ? reruns->on_base : reruns->on_other;
    unsigned wanted = varies(suspect)                           ? ROUNDS_IF_VARYING
                      : reruns->suspects->count > MOST_SUSPECTS ? 0
                                                                : reruns->rounds_if_steady;
    return done < wanted ? wanted - done : 0;
}

struct round {
    struct strings ids;
    size_t on_other, on_base;
};

/* All that steady tests still need, at once. One that varies may be settled by any run. */
static struct round next_round(const struct reruns *reruns)
{
    struct round round = {0};
    bool any_varies = false;
    list_each(suspect, reruns->suspects) {
        size_t on_other = lacking(reruns, suspect, false), on_base = lacking(reruns, suspect, true);
        if (!on_other && !on_base)
            continue;
        strings_add(&round.ids, suspect->test->id);
        round.on_other = MAX(round.on_other, on_other);
        round.on_base = MAX(round.on_base, on_base);
        any_varies |= varies(suspect);
    }
    if (any_varies) {
        size_t most = round.on_other && round.on_base ? 1 : 2;
        round.on_other = MIN(round.on_other, most);
        round.on_base = MIN(round.on_base, most);
    }
    return round;
}

/* A base that passed them minutes ago has nothing to add to a second failure in the change. */
static bool base_may_be_spared(const struct reruns *reruns)
{
    list_each(suspect, reruns->suspects)
        if (suspect->varied_before ||
            outcome_status(&reruns->trial->base, suspect->test->id) != TEST_PASSED)
            return false;
    return reruns->trial->base_recent;
}

/* The first `on_other` of them are on that tree, and the rest on the base. */
static struct suite_run *plan_runs(const struct reruns *reruns, const struct strings *ids,
                                   size_t on_other, size_t count)
{
    struct suite_run *runs = arena_new(struct suite_run, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = (struct suite_run){.tree = i < on_other ? *reruns->other : reruns->gate->base,
                                     .suite = reruns->trial->suite,
                                     .plan.only = selection_of(reruns->trial, ids),
                                     .plan.budgets = reruns->trial->budgets,
                                     .timeout_ms = reruns->budget_ms};
    return runs;
}

static bool run(const struct reruns *reruns, struct suite_run *runs, size_t count, size_t tests,
                struct error *err)
{
    progress("rerunning %zu test%s", tests, plural(tests));
    if (!suite_run_all(&reruns->gate->sandbox, runs, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        conform_to_trial(reruns->trial, &runs[i].outcome);
    return true;
}

static void count_run(struct reruns *reruns, const struct suite_run *run, bool on_base)
{
    take_note(reruns->suspects, &run->outcome, on_base);
    ++*(on_base ? &reruns->on_base : &reruns->on_other);
}

static bool all_fail(const struct outcome *outcome, const struct strings *ids)
{
    strings_each(id, ids)
        if (outcome_status(outcome, id) != TEST_FAILED)
            return false;
    return true;
}

/* Probes stand in for a coverage tool, where a run can be of the failing tests alone. */
static bool needs_probes(const struct reruns *reruns)
{
    const struct trial *trial = reruns->trial;
    return !trial->patched.coverage.count && reruns->other == &reruns->gate->patched &&
           can_select(reruns->gate, trial);
}

/* Asks whether they execute a changed function, which would make further reruns needless. */
static bool first_round(struct reruns *reruns, const struct strings *ids, struct error *err)
{
    struct gate *gate = reruns->gate;
    bool may_spare = base_may_be_spared(reruns), marked = false;
    size_t count = may_spare || reruns->on_base ? 1 : 2;
    struct suite_run *runs = plan_runs(reruns, ids, 1, count);
    runs->plan.coverage = gate_changed_code(gate);
    runs->plan.count_failures = true;
    if ((needs_probes(reruns) && !mark_changed_functions(gate, runs, &marked, err)) ||
        !run(reruns, runs, count, ids->count, err))
        return false;
    const struct outcome *outcome = &runs->outcome;
    bool failed_again = all_fail(outcome, ids);
    bool in_change =
        marked ? failed_again && outcome->facts->marks.count && !outcome_count(outcome, TEST_PASSED)
               : ran_changed_function(gate, outcome);
    if (in_change)
        reruns->rounds_if_steady = ROUNDS_IF_IN_CHANGE;
    /* A test that passes with probes in place may have done so because of them. */
    if (!marked || failed_again)
        count_run(reruns, runs, false);
    if (count > 1)
        count_run(reruns, runs + 1, true);
    reruns->on_base += in_change && failed_again && may_spare;
    return true;
}

static bool later_round(struct reruns *reruns, const struct round *round, struct error *err)
{
    size_t count = round->on_other + round->on_base;
    struct suite_run *runs = plan_runs(reruns, &round->ids, round->on_other, count);
    if (!run(reruns, runs, count, round->ids.count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        count_run(reruns, &runs[i], i >= round->on_other);
    return true;
}

bool rerun_suspects(struct gate *gate, const struct trial *trial, const struct tree *other,
                    struct suspects *suspects, struct error *err)
{
    if (recall_suspects(trial, other, suspects))
        return true;
    share_steadiness(gate, trial->suite, suspects, ROUNDS_IF_VARYING);
    uint64_t budget =
        LEAST_BUDGET_MS + BUDGET_IN_RUNS * (trial->base.facts ?: trial->patched.facts)->wall_ms;
    struct reruns reruns = {gate,
                            trial,
                            other,
                            suspects,
                            budget,
                            suspects->count == 1 ? ROUNDS_FOR_ONE : ROUNDS_FOR_SEVERAL,
                            .on_base = fewest_base_passes(suspects)};
    uint64_t deadline = monotonic_ms() + budget;
    for (bool is_first = true; monotonic_ms() < deadline; is_first = false) {
        struct round round = next_round(&reruns);
        if (!round.ids.count)
            break;
        if (!(is_first ? first_round(&reruns, &round.ids, err) : later_round(&reruns, &round, err)))
            return false;
    }
    share_steadiness(gate, trial->suite, suspects, ROUNDS_IF_VARYING);
    return true;
}
