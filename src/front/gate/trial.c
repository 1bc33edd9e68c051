/* Runs one suite on the base, the patched tree and the pinned tree, two at a time. */
#include "common/files.h"
#include "front/cache/cache.h"
#include "front/gate/base_cache.h"
#include "front/gate/budgets.h"
#include "front/gate/staleness.h"
#include "front/gate/steps.h"
#include "front/gate/unrunnable.h"
#include "front/gate/varying.h"
#include "front/gate/warmth.h"
#include "front/progress/progress.h"

/* A file that could not load hides its tests, so a cached break is tried again before it counts. */
static bool confirm_breaks(struct gate *gate, const struct trial *trial, bool *confirmed,
                           struct error *err)
{
    struct suite_run *run = suite_run_new(&gate->base, trial->suite);
    list_each(broken, &trial->base.breaks)
        strings_add(&run->plan.files, broken->file ?: "");
    if (run->plan.files.count && !suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    *confirmed = true;
    strings_each(file, &run->plan.files)
        *confirmed = *confirmed && outcome_break(&run->outcome, file);
    return true;
}

static bool run_base(struct gate *gate, struct trial *trial, int entry, struct error *err)
{
    struct suite_run *run = suite_run_new(&gate->base, trial->suite);
    run->plants_test = run->plan.checks = run->plan.lints = true;
    if (!warmth_run_base(gate, run, err))
        return false;
    trial->base = run->outcome;
    trial->base_recent = true;
    trial->unrunnable = blame_step(gate->base.suites[trial->suite].description, &trial->base,
                                   why_unrunnable(&trial->base, &gate->base.dependencies));
    struct error edited;
    if (!trial->unrunnable && subject_still_current(&gate->subject, &edited)) {
        cJSON *stored = cJSON_CreateObject();
        json_set(stored, "facts", results_reply_write(trial->base.facts));
        base_cache_stamp(gate, stored);
        base_cache_write(entry, stored);
    }
    cache_trim(gate->sandbox.policy);
    return true;
}

/* NULL if the cache's entry has none. */
static struct results_reply *facts_in(const cJSON *stored)
{
    struct results_reply *facts = arena_new(struct results_reply, 1);
    struct error damaged;
    return message_read(results_reply_type(), json_get(stored, "facts"), facts, &damaged) ? facts
                                                                                          : NULL;
}

/* What the cache had before the run with the patch started. */
struct stored_base {
    const cJSON *entry;
    struct results_reply *facts;
};

static struct stored_base peek_at_base(const struct gate *gate, const struct trial *trial)
{
    const cJSON *entry = trial->unrunnable ? NULL : base_cache_peek(gate, trial->suite, "run");
    return (struct stored_base){entry, facts_in(entry)};
}

static bool obtain_base(struct gate *gate, struct trial *trial, const struct stored_base *known,
                        struct error *err)
{
    if (trial->choice.base) {
        outcome_load(&trial->base, trial->choice.base);
        trial->base_cached = trial->choice.base_cached;
        /* A part of a suite gives way to the whole before a new run of the base could help it. */
        trial->base_fresh = trial->choice.left_out || trial->choice.stops_early;
        return true;
    }
    SCOPED_FD entry = base_cache_claim(gate, trial->suite, "run");
    const cJSON *stored = known->facts ? known->entry : base_cache_read(entry);
    struct results_reply *cached = known->facts ?: facts_in(stored);
    trial->base_fresh = base_cache_is_fresh(gate, stored);
    trial->base_recent = base_cache_is_recent(stored);
    if (cached && warmth_is_met(gate, trial->suite)) {
        outcome_load(&trial->base, cached);
        if (!confirm_breaks(gate, trial, &trial->base_cached, err))
            return false;
        if (trial->base_cached)
            return true;
    }
    return run_base(gate, trial, entry, err);
}

static void settle_form(const struct trial *trial, struct outcome *outcome)
{
    if (!outcome->facts)
        return;
    if (trial->by_exit_status)
        outcome_use_exit_status(outcome, trial->name);
    else if (outcome->facts->exit_status_only && !outcome_break(outcome, NULL))
        outcome_add_break(outcome, text_format("the run reported no results, and exited with %d",
                                               outcome->facts->exit_code));
}

void settle_forms(struct trial *trial)
{
    trial->by_exit_status =
        (trial->unrunnable ? trial->patched.facts : trial->base.facts)->exit_status_only;
    settle_form(trial, &trial->base);
    settle_form(trial, &trial->patched);
    settle_form(trial, &trial->pinned);
}

bool renew_base(struct gate *gate, struct trial *trial, struct error *err)
{
    SCOPED_FD entry = base_cache_claim(gate, trial->suite, "run");
    progress("running the base again");
    trial->base_cached = false;
    if (!run_base(gate, trial, entry, err))
        return false;
    settle_form(trial, &trial->base);
    steady_ids(trial, &trial->base);
    return !trial->unrunnable ||
           fail(err, "the base can no longer run %s: %s", trial->name, trial->unrunnable);
}

static struct suite_run *new_run(const struct gate *gate, const struct trial *trial,
                                 const struct tree *tree)
{
    struct suite_run *run = suite_run_new(tree, trial->suite);
    run->plants_test = run->plan.checks = true;
    run->plan.lints = tree == &gate->patched || trial->pinning.lints;
    run->plan.planted_imports = gate_changed_code(gate);
    run->plan.budgets = trial->budgets;
    return run;
}

static cJSON *changed_lines(const struct gate *gate)
{
    cJSON *by_path = cJSON_CreateObject();
    list_each(file, &gate->source.files) {
        cJSON *lines = cJSON_AddArrayToObject(by_path, file->path);
        list_each(unit, &file->units)
            list_each(line, &unit->lines)
                json_push(lines, cJSON_CreateNumber(*line));
    }
    return by_path;
}

/* The sandbox's overlay cannot rename the workspace's directories. Once a run has met that, every
 * run of the suite is made on a plain copy. Returns whether this is the moment. */
static bool turn_to_plain_copy(struct gate *gate, const struct trial *trial,
                               const struct results_reply *facts)
{
    struct suite_description *suite = &gate->project.suites.items[trial->suite];
    if (!facts || !facts->cross_device || suite->plain_copy)
        return false;
    suite->plain_copy = true;
    return true;
}

static bool start_beside_base(struct gate *gate, struct trial *trial, struct suite_run *patched,
                              const struct stored_base *known, struct error *err)
{
    bool waits = false;
    if (!warmth_plan_patched(gate, patched, &waits, err) ||
        (!waits && !suite_run_launch(&gate->sandbox, patched, err)) ||
        (!trial->unrunnable && !obtain_base(gate, trial, known, err)))
        return false;
    if (waits && trial->base.facts)
        patched->plan.budgets = budgets_from(gate, trial->base.facts);
    return !waits || suite_run_start(&gate->sandbox, patched, err);
}

static bool run_all_trees(struct gate *gate, struct trial *trial, struct error *err)
{
    struct stored_base known = peek_at_base(gate, trial);
    if (turn_to_plain_copy(gate, trial, known.facts))
        known = peek_at_base(gate, trial);
    const struct results_reply *expected = trial->choice.base ?: known.facts;
    trial->budgets = budgets_from(gate, expected);
    if (!expected && !trial->unrunnable && !commit_ahead(&gate->sandbox, &gate->base.layers, err))
        return false;
    struct suite_run *patched = new_run(gate, trial, &gate->patched), *pinned = NULL;
    patched->plan.coverage = patched->plan.planted_imports;
    patched->plan.coverage_lines = changed_lines(gate);
    patched->plan.fail_fast = trial->choice.stops_early;
    patched->plan.per_test = gate->request->deep;
    bool pins_first = trial->choice.runs_each_once;
    if (pins_first && (!obtain_base(gate, trial, &known, err) || !make_pinning(gate, trial, err) ||
                       !choose_for_pinned_only(gate, trial, patched, err)))
        return false;
    if (!start_beside_base(gate, trial, patched, &known, err) ||
        (!pins_first && !make_pinning(gate, trial, err)))
        return false;
    /* Nothing that the patch's code could write goes into the pinned run. */
    trial->pinning.tree.builds = gate->base.builds;
    if (trial->base.facts != expected)
        trial->budgets = budgets_from(gate, trial->base.facts);
    if (!trial->unrunnable && trial->pinning.tests.count + trial->pinning.runner.count > 0) {
        pinned = new_run(gate, trial, &trial->pinning.tree);
        if (trial->choice.pinned_only) {
            pinned->plan.coverage = patched->plan.coverage;
            pinned->plan.coverage_lines = patched->plan.coverage_lines;
        }
        if (!suite_run_start(&gate->sandbox, pinned, err))
            return false;
    }
    if ((trial->budgets.count && !impose_budgets(gate, trial->base.facts, patched, err)) ||
        !suite_run_finish(&gate->sandbox, patched, err) ||
        (pinned && !suite_run_finish(&gate->sandbox, pinned, err)))
        return false;
    warmth_keep_patched(gate, patched);
    trial->patched = patched->outcome;
    if (pinned)
        trial->pinned = pinned->outcome;
    if (pinned && trial->choice.pinned_only)
        take_from_pinned(trial);
    return true;
}

bool run_trial(struct gate *gate, struct trial *trial, struct error *err)
{
    const struct suite *suite = &gate->patched.suites[trial->suite];
    trial->name = suite_name(suite->description);
    trial->unrunnable =
        gate->suites_from_patch ? "it has no tests" : gate->base.suites[trial->suite].unusable;
    if (suite->unusable)
        return trial->unrunnable || fail(err, "with the patch, %s", suite->unusable);
    progress("running %s", trial->name);
    if (!run_all_trees(gate, trial, err))
        return false;
    if (turn_to_plain_copy(gate, trial, trial->base.facts) ||
        turn_to_plain_copy(gate, trial, trial->patched.facts) ||
        turn_to_plain_copy(gate, trial, trial->pinned.facts)) {
        trial->choice.pinned_only = NULL;
        *trial = (struct trial){.suite = trial->suite, .choice = trial->choice};
        return run_trial(gate, trial, err);
    }
    const struct dependencies *needed = &gate->patched.dependencies;
    bool improved = false;
    if (trial->unrunnable &&
        (why_unrunnable(&trial->patched, needed) ||
         (why_mostly_red(&trial->base, &trial->patched, needed, &improved) && !improved))) {
        trial->patched = (struct outcome){0};
        return true;
    }
    const char *wanted = newly_wanted_package(&trial->patched, &trial->base, needed);
    if (wanted && !text_equal(needed->fingerprint, gate->base.dependencies.fingerprint))
        return fail(err, "the patch needs a new dependency: %s", wanted);
    if (trial->unrunnable)
        trial->base = (struct outcome){0};
    settle_forms(trial);
    return refresh_stale_base(gate, trial, err) && steady_varying_ids(gate, trial, err);
}
