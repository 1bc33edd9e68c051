#include "front/affected/base_map.h"
#include "front/gate/budgets.h"
#include "front/gate/rerun.h"
#include "front/gate/staleness.h"
#include "front/gate/unrunnable.h"
#include "front/progress/progress.h"

/* Of more suspects than are ever rerun, so many are enough to show that the patch is the cause. */
#define SAMPLED_SUSPECTS 3

static bool is_confirmed(const struct suspect *suspect)
{
    return suspect->base_passed_alone && !suspect->base_failed && !suspect->other_passed;
}

static const struct suspect *suspect_named(const struct suspects *suspects, const char *id)
{
    for (size_t i = 0; suspects && i < suspects->count; i++)
        if (text_equal(suspects->items[i].test->id, id))
            return &suspects->items[i];
    return NULL;
}

bool recall_suspects(const struct trial *trial, const struct tree *other, struct suspects *suspects)
{
    const struct suspects *known =
        other == &trial->pinning.tree ? trial->choice.confirmed_pinned : trial->choice.confirmed;
    list_each(suspect, suspects)
        if (!suspect_named(known, suspect->test->id))
            return false;
    list_each(suspect, suspects)
        *suspect = *suspect_named(known, suspect->test->id);
    return true;
}

/* Reruns the tests that passed on the base and fail in `outcome`. Gives NULL unless each of them
 * is flaky, or passes alone on the base and fails alone on the tree. */
static bool confirm(struct gate *gate, const struct trial *trial, const struct outcome *outcome,
                    const struct tree *tree, const struct suspects **confirmed, struct error *err)
{
    struct suspects *suspects = arena_new(struct suspects, 1);
    list_each(test, outcome)
        if (test->status == TEST_FAILED && outcome_status(&trial->base, test->id) == TEST_PASSED &&
            (outcome == &trial->patched ||
             outcome_status(&trial->patched, test->id) != TEST_FAILED))
            list_push(suspects, (struct suspect){.test = test});
    if (suspects->count > MOST_SUSPECTS)
        suspects->count = SAMPLED_SUSPECTS;
    *confirmed = NULL;
    if (suspects->count && outcome->facts->limit)
        return true;
    if (!rerun_suspects(gate, trial, tree, suspects, err))
        return false;
    list_each(suspect, suspects)
        if (!is_confirmed(suspect) && !suspect_is_flaky(suspect))
            return true;
    *confirmed = suspects;
    return true;
}

/* Apart from suspects, and from what the patch does to its own tests. */
static bool is_as_on_base(const struct trial *trial)
{
    const struct outcome *later = trial->pinned.facts ? &trial->pinned : &trial->patched;
    if (outcome_has_new_break(&trial->patched, &trial->base) ||
        outcome_has_new_break(later, &trial->base))
        return false;
    list_each(test, &trial->patched)
        if (test->status == TEST_FAILED && outcome_status(&trial->base, test->id) != TEST_FAILED &&
            !suspect_named(trial->choice.confirmed, test->id))
            return false;
    list_each(test, &trial->base) {
        const struct run_test *now = outcome_find(later, test->id);
        if (!now ||
            (now->status == TEST_FAILED
                 ? test->status == TEST_FAILED && !text_equal(now->signature, test->signature)
                 : now->status != test->status && now->status != TEST_PASSED))
            return false;
    }
    return true;
}

static bool has_regression(const struct trial *trial)
{
    list_each(suspect, trial->choice.confirmed ?: &(struct suspects){0})
        if (is_confirmed(suspect))
            return true;
    return false;
}

/* Whether a run of a part of the suite can be judged. */
static bool stands(struct gate *gate, struct trial *trial, bool *result, struct error *err)
{
    struct choice *choice = &trial->choice;
    bool improved = false, damaged = false;
    *result = false;
    if (!trial->patched.facts ||
        why_mostly_red(&trial->base, &trial->patched, &gate->base.dependencies, &improved))
        return true;
    if (!confirm(gate, trial, &trial->patched, &gate->patched, &choice->confirmed, err) ||
        (!has_regression(trial) && !confirm_damage(gate, trial, &damaged, err)))
        return false;
    *result = has_regression(trial) || damaged;
    if (*result || !choice->confirmed || !is_as_on_base(trial))
        return true;
    if (!confirm(gate, trial, &trial->pinned, &trial->pinning.tree, &choice->confirmed_pinned, err))
        return false;
    *result = choice->confirmed_pinned;
    return true;
}

/* The tests that a stopped run never reached are left out too. */
static void drop_unreached(struct trial *trial)
{
    struct strings unreached = {0};
    list_each(test, &trial->base)
        if (!outcome_find(&trial->patched, test->id))
            strings_add(&unreached, test->id);
    struct results_reply *facts = facts_without(trial->base.facts, &unreached);
    facts->planted_test = NULL;
    facts->breaks = (struct run_break_list){0};
    list_each(broken, &trial->base.breaks)
        if (outcome_break(&trial->patched, broken->file))
            list_push(&facts->breaks, *broken);
    outcome_load(&trial->base, facts);
    trial->choice.left_out += unreached.count;
}

static void restart(struct trial *trial, const struct base_map *known,
                    const struct exclusion *exclusion)
{
    const struct strings *ids = exclusion ? &exclusion->tests : &(struct strings){0};
    struct choice choice = {.left_out = ids->count, .whole = trial->choice.whole};
    if (known->map) {
        choice.base = facts_without(known->facts, ids);
        choice.base_cached = known->origin != MAP_MADE;
        choice.map = map_origin_name(known->origin);
    }
    *trial = (struct trial){.suite = trial->suite, .choice = choice};
}

/* A run of its own, so the suite's order is never changed, and nothing but a regression counts. */
static bool run_likely_failures(struct gate *gate, struct trial *trial,
                                const struct base_map *known, struct exclusion *unlikely,
                                struct error *err)
{
    restart(trial, known, unlikely);
    trial->name = suite_name(gate->patched.suites[trial->suite].description);
    trial->base_cached = trial->choice.base_cached;
    trial->budgets = budgets_from(gate, known->facts);
    outcome_load(&trial->base, trial->choice.base);
    struct suite_run *run = suite_run_new(&gate->patched, trial->suite);
    run->plan.left_out = unlikely;
    run->plan.fail_fast = true;
    run->plan.budgets = trial->budgets;
    progress("running the likeliest failures of %s", trial->name);
    if (!suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    trial->patched = run->outcome;
    if (trial->patched.facts->cross_device || outcome_has_new_break(&trial->patched, &trial->base))
        return true;
    if (!confirm(gate, trial, &trial->patched, &gate->patched, &trial->choice.confirmed, err))
        return false;
    trial->choice.stopped = has_regression(trial);
    if (trial->choice.stopped)
        drop_unreached(trial);
    return true;
}

static bool stopping_is_useful(const struct gate *gate)
{
    return gate->request->fail_fast && regression_rejects(gate);
}

/* A runner would stop at an old failure just as well. */
static bool is_green(const struct results_reply *facts)
{
    list_each(test, &facts->tests)
        if (test->status == TEST_FAILED)
            return false;
    return !facts->breaks.count;
}

static bool run_part(struct gate *gate, struct trial *trial, const struct base_map *known,
                     const struct select_reply *selection, bool *done, struct error *err)
{
    struct exclusion *exclusion =
        trial->choice.whole || !gate->request->affected || !selection->unaffected->tests.count
            ? NULL
            : selection->unaffected;
    struct suite *suite = &gate->patched.suites[trial->suite];
    restart(trial, known, exclusion);
    bool stops_early = trial->choice.stops_early =
        stopping_is_useful(gate) && selection->stops_cleanly && is_green(trial->choice.base);
    trial->choice.runs_each_once = gate->request->affected && !stops_early && !gate->request->deep;
    suite->left_out = exclusion;
    if (!run_trial(gate, trial, err))
        return false;
    *done = !exclusion && !stops_early && !trial->choice.pinned_only;
    if (!*done && !stands(gate, trial, done, err))
        return false;
    /* A runner may have no way to leave some of them out. */
    strings_each(id, exclusion ? &exclusion->tests : &(struct strings){0})
        trial->choice.left_out -= outcome_find(&trial->patched, id) != NULL;
    if (*done && stops_early && has_regression(trial)) {
        drop_unreached(trial);
        trial->pinned = (struct outcome){0};
    }
    suite->left_out = gate->base.suites[trial->suite].left_out = *done ? exclusion : NULL;
    if (!*done && exclusion)
        trial->choice.whole = "the affected tests gave results that those left out may explain";
    return true;
}

static const char *why_unmappable(const struct gate *gate, const struct trial *trial)
{
    if (gate->suites_from_patch || gate->base.suites[trial->suite].unusable ||
        gate->patched.suites[trial->suite].unusable)
        return "the suite does not run on both trees";
    return gate->request->required_tests.count ? "the job names tests that must pass" : NULL;
}

static const char *why_map_is_useless(const struct gate *gate, const struct base_map *known)
{
    if (!text_equal(gate->base.dependencies.fingerprint, gate->patched.dependencies.fingerprint))
        return "the patch changes the dependencies";
    struct outcome base;
    bool improved = false;
    outcome_load(&base, known->facts);
    return why_mostly_red(&base, &base, &gate->base.dependencies, &improved)
               ? "most of the base's tests fail"
               : NULL;
}

static bool run_fewest(struct gate *gate, struct trial *trial, struct error *err)
{
    struct base_map known = {.lack = why_unmappable(gate, trial)};
    if (!known.lack && !obtain_base_map(gate, trial->suite, &known, err))
        return false;
    trial->choice.whole = known.lack ?: why_map_is_useless(gate, &known);
    if (!trial->choice.whole) {
        struct tree_changes changes = changes_of_patch(&gate->subject);
        struct select_reply selection;
        bool done = false;
        if (!select_tests(gate, &gate->patched, trial->suite, &known, &changes, &selection, err))
            return false;
        trial->choice.whole = selection.whole;
        if (selection.unlikely && stopping_is_useful(gate) &&
            !run_likely_failures(gate, trial, &known, selection.unlikely, err))
            return false;
        if (!trial->choice.stopped && !run_part(gate, trial, &known, &selection, &done, err))
            return false;
        if (trial->choice.stopped || done)
            return true;
    }
    restart(trial, &known, NULL);
    return run_trial(gate, trial, err);
}

bool run_chosen_trial(struct gate *gate, struct trial *trial, struct error *err)
{
    if (!gate->request->affected && !gate->request->fail_fast)
        return run_trial(gate, trial, err);
    trial->choice.stopped = trial->suite && gate->trials[trial->suite - 1].choice.stopped;
    if (trial->choice.stopped) {
        trial->name = suite_name(gate->patched.suites[trial->suite].description);
        return true;
    }
    if (!run_fewest(gate, trial, err))
        return false;
    bool is_last = trial->suite + 1 == gate->project.suites.count;
    if (!stopping_is_useful(gate) || !trial->patched.facts)
        return true;
    if (!is_last && !trial->choice.confirmed &&
        !confirm(gate, trial, &trial->patched, &gate->patched, &trial->choice.confirmed, err))
        return false;
    trial->choice.stopped = has_regression(trial);
    return true;
}

void record_choice(cJSON *record, cJSON *entry, const struct gate *gate, const struct trial *trial)
{
    const struct choice *choice = &trial->choice;
    if (!gate->request->affected && !gate->request->fail_fast)
        return;
    json_set_number(entry, "left_out", (double)choice->left_out);
    json_set_number(record, "left_out",
                    json_number(record, "left_out", 0) + (double)choice->left_out);
    json_set_text(entry, "map", choice->map);
    if (gate->request->affected && !choice->left_out && trial->patched.facts)
        json_set_text(entry, "ran_whole", choice->whole ?: "the change reaches every test");
    if (gate->request->fail_fast)
        json_set_bool(entry, "stopped_early", choice->stopped);
}

const char *choice_summary(const cJSON *record)
{
    int left_out = json_int(record, "left_out", 0);
    const char *summary = left_out ? text_format("; %d that it cannot affect %s left out", left_out,
                                                 left_out == 1 ? "was" : "were")
                                   : "";
    json_each(suite, json_get(record, "suites"))
        if (json_get(suite, "ran_whole"))
            summary =
                text_format("%s; %s ran whole, because %s", summary,
                            json_text(suite, "framework", ""), json_text(suite, "ran_whole", ""));
    return summary;
}
