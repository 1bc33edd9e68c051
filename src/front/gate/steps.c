#include "front/gate/steps.h"

#include "front/gate/commands.h"
#include "front/progress/progress.h"

static const struct suite_step_list *steps_of(const struct gate *gate, const struct trial *trial)
{
    return &gate->patched.suites[trial->suite].description->steps;
}

/* What became of a suite's step in a run, which may not have taken place. */
static const struct step_result *result_in(const struct outcome *outcome, size_t step)
{
    static const struct step_result not_run = {.outcome = STEP_NOT_RUN};
    return outcome->facts && step < outcome->facts->steps.count ? &outcome->facts->steps.items[step]
                                                                : &not_run;
}

/* Whether its status says anything about the patch. */
static bool counts(const struct suite_step *step)
{
    return !step->is_runner && !step->tolerated && !step->skipped;
}

static const char *name_of(const struct suite_step *step)
{
    return text_format("the step '%s'%s", text_shorten(step->title, 200),
                       text_equal(step->directory, ".") ? ""
                                                        : text_format(" in %s", step->directory));
}

static void report(struct gate *gate, const char *code, const struct suite_step *step,
                   const char *what, const char *detail)
{
    const char *message = text_format("%s %s", name_of(step), what);
    gate_report(gate, (struct finding){.code = code,
                                       .message = message,
                                       .detail = detail,
                                       .rerun = detail ? command_of_step(step) : NULL});
}

static const char *how_it_failed(const struct step_result *result)
{
    if (result->outcome == STEP_NOT_RUN)
        return "is not reached";
    return result->outcome == STEP_UNFINISHED ? "does not finish" : "fails";
}

static bool is_absent_checker(const struct suite_step *step, const struct step_result *result)
{
    return result->outcome == STEP_MISSING && (step->kind == STEP_LINT || step->kind == STEP_TYPES);
}

static bool same_step(const struct suite_step *a, const struct suite_step *b)
{
    return text_equal(a->title, b->title) && text_equal(a->directory, b->directory);
}

static bool is_dropped(const struct gate *gate, const struct suite_step *step)
{
    list_each(suite, &gate->patched_project.suites)
        list_each(other, &suite->steps)
            if (same_step(other, step))
                return false;
    return gate->patched_project.config != NULL;
}

/* More errors than before, or as many with one of a sort that was not there. */
static bool fails_worse(const struct step_result *before, const struct step_result *now)
{
    bool worse = now->outcome != before->outcome || now->error_count > before->error_count;
    strings_each(error, &now->errors)
        worse |=
            now->error_count == before->error_count && !strings_contain(&before->errors, error);
    return worse;
}

static void compare_failure(struct gate *gate, const struct suite_step *step,
                            const struct step_result *before, const struct step_result *now)
{
    const char *what = text_format("%s with the patch", how_it_failed(now));
    bool lints = step->kind == STEP_LINT, passed = before->outcome == STEP_PASSED;
    bool could_not_run = before->outcome == STEP_NOT_RUN || before->outcome == STEP_MISSING;
    if (is_absent_checker(step, now) && could_not_run)
        report(gate, "step-skipped", step, "was not run: its program is not installed", NULL);
    else if (passed && is_dropped(gate, step))
        report(gate, "expectation-changed", step,
               text_format("%s, which takes it out of the command", what), now->output);
    else if (passed)
        report(gate, lints ? "step-failed" : "regression", step, what, now->output);
    else if (before->outcome != now->outcome || now->outcome == STEP_NOT_RUN)
        report(gate, lints ? "step-failed" : "unchecked", step,
               text_format("%s, and did not pass without it", what), now->output);
    else if (!lints && fails_worse(before, now))
        report(gate, "unchecked", step, "fails without the patch, and has new errors with it",
               now->output);
    else
        report(gate, "already-failing", step, "fails without the patch too", now->output);
}

static bool deletes_files(const struct gate *gate)
{
    list_each(change, &gate->subject.changes)
        if (change->status == CHANGE_DELETED)
            return true;
    return false;
}

static void compare_pinned_step(struct gate *gate, const struct pinning *pinning,
                                const struct suite_step *step, const struct step_result *before,
                                const struct step_result *pinned)
{
    bool passed = before->outcome == STEP_PASSED, lints = step->kind == STEP_LINT;
    if (pinned->outcome == STEP_PASSED || pinned->outcome == STEP_SKIPPED ||
        (!passed && (lints || !fails_worse(before, pinned))))
        return;
    /* The base's build, or its script, may name a file that the patch renames. */
    bool is_proof = passed && step->kind != STEP_BUILD && !pinning->only_build_files &&
                    !(step->kind == STEP_OTHER && deletes_files(gate));
    const char *code = is_proof ? "regression" : "unchecked";
    if (lints || pinning->tests.count)
        code = lints ? "step-failed" : "expectation-changed";
    struct strings undone = strings_concat(&pinning->runner, &pinning->tests);
    report(gate, code, step,
           text_format("%s once the patch's change to %s is undone", how_it_failed(pinned),
                       text_shorten(strings_join(&undone, ", "), 300)),
           pinned->output);
}

/* A cached failure excuses only the very same, and an unknown program may depend on the date. */
static bool doubts_cache(const struct gate *gate, const struct trial *trial)
{
    const struct suite_step_list *steps = steps_of(gate, trial);
    for (size_t i = 0; trial->base_cached && i < steps->count; i++) {
        const struct step_result *before = result_in(&trial->base, i);
        const struct step_result *now = result_in(&trial->patched, i);
        if (counts(&steps->items[i]) && now->outcome != STEP_PASSED &&
            (before->outcome == STEP_PASSED ? steps->items[i].kind == STEP_OTHER
                                            : fails_worse(before, now) || fails_worse(now, before)))
            return true;
    }
    return false;
}

bool compare_steps(struct gate *gate, struct trial *trial, struct error *err)
{
    if (doubts_cache(gate, trial) && !renew_base(gate, trial, err))
        return false;
    const struct suite_step_list *steps = steps_of(gate, trial);
    for (size_t i = 0; i < steps->count; i++) {
        const struct suite_step *step = &steps->items[i];
        const struct step_result *before = result_in(&trial->base, i);
        const struct step_result *now = result_in(&trial->patched, i);
        if (step->skipped)
            report(gate, "step-skipped", step,
                   step->kind == STEP_COVERAGE
                       ? "was not run: it reads coverage that testcell does not record"
                       : "was not run: skip_steps names it",
                   NULL);
        /* Whatever ended the run early has a finding of its own, which says more. */
        if (!counts(step) || (now->outcome == STEP_NOT_RUN && trial->patched.facts->limit))
            continue;
        if (now->outcome != STEP_PASSED)
            compare_failure(gate, step, before, now);
        if (trial->pinned.facts && (now->outcome == STEP_PASSED || before->outcome != STEP_PASSED))
            compare_pinned_step(gate, &trial->pinning, step, before, result_in(&trial->pinned, i));
    }
    return true;
}

void find_patched_command(struct gate *gate)
{
    bool may_differ = false;
    for (size_t i = 0; i < gate->project.suites.count; i++)
        may_differ |= gate->trials[i].pinning.runner.count > 0;
    struct error err;
    if (!may_differ || gate->suites_from_patch ||
        project_detect(&gate->sandbox, &gate->patched.layers, gate->request->test_command,
                       &gate->patched_project, &err))
        return;
    gate->patched_project = (struct project){0};
    gate_report(gate,
                (struct finding){.code = "unchecked",
                                 .message = "the command that the patch brings cannot be read",
                                 .detail = text_format("%s", err.message)});
}

static bool is_known(const struct gate *gate, const struct suite_step_list *steps)
{
    list_each(suite, &gate->project.suites) {
        bool same = suite->steps.count == steps->count;
        for (size_t i = 0; same && i < steps->count; i++)
            same = same_step(&suite->steps.items[i], &steps->items[i]);
        if (same)
            return true;
    }
    return false;
}

static bool failed_before(const struct gate *gate, const struct suite_step *step)
{
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        const struct suite_step_list *steps = steps_of(gate, &gate->trials[i]);
        for (size_t j = 0; j < steps->count; j++)
            if (same_step(&steps->items[j], step) &&
                result_in(&gate->trials[i].patched, j)->outcome != STEP_PASSED)
                return true;
    }
    return false;
}

/* What went wrong in the new runner's call and in no run of the base's command, or NULL. */
static const char *new_trouble(const struct gate *gate, const struct outcome *outcome)
{
    size_t failed = 0, broken = 0;
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        failed += outcome_count(&gate->trials[i].patched, TEST_FAILED);
        broken += gate->trials[i].patched.breaks.count;
    }
    if (outcome->breaks.count > broken)
        return outcome_first_break(outcome)->message;
    bool is_worse = outcome_count(outcome, TEST_FAILED) > failed ||
                    (outcome->facts->exit_code != 0 && !failed && !broken);
    return is_worse ? outcome->facts->output : NULL;
}

static void judge_new_command(struct gate *gate, const struct suite_step_list *steps,
                              const struct outcome *outcome)
{
    const char *what = "fails in the command as the patch has it";
    const char *trouble = new_trouble(gate, outcome);
    for (size_t i = 0; i < steps->count; i++) {
        const struct suite_step *step = &steps->items[i];
        const struct step_result *result = result_in(outcome, i);
        if (step->is_runner && trouble)
            report(gate, "unchecked", step, what, trouble);
        else if (counts(step) && result->outcome != STEP_PASSED && !failed_before(gate, step))
            report(gate, step->kind == STEP_LINT ? "step-failed" : "unchecked", step, what,
                   result->output);
    }
}

/* A patch must not choose what the sandbox sees of the host, so its suite gets the toolchains of
 * one of the base's: that of the same directory, if there is one. */
static const struct suite *stand_in_for(const struct gate *gate,
                                        const struct suite_description *wanted)
{
    const struct suite *found = NULL;
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        const struct suite *suite = &gate->patched.suites[i];
        bool is_there = text_equal(suite->description->directory, wanted->directory);
        if (!suite->unusable && text_equal(suite->description->tool, wanted->tool) &&
            (is_there || (!found && *suite->executable == '/')))
            found = suite;
    }
    return found;
}

bool check_patched_command(struct gate *gate, struct error *err)
{
    list_each(description, &gate->patched_project.suites) {
        if (is_known(gate, &description->steps) || gate_rejects(gate))
            continue;
        const struct suite *known = stand_in_for(gate, description);
        if (!known) {
            const char *message =
                text_format("the patch brings the command '%s', and no suite of the base uses %s",
                            text_shorten(description->command, 200), description->tool);
            gate_report(gate, (struct finding){.code = "unchecked", .message = message});
            continue;
        }
        progress("running the command as the patch has it");
        struct suite suite = *known;
        struct tree tree = gate->patched;
        suite.description = description;
        tree.suites = &suite;
        struct suite_run *run = suite_run_new(&tree, 0);
        run->plan.checks = run->plan.lints = true;
        if (!suite_run_all(&gate->sandbox, run, 1, err))
            return false;
        judge_new_command(gate, &description->steps, &run->outcome);
    }
    return true;
}

bool has_foreign_step(const struct suite_description *suite)
{
    list_each(step, &suite->steps)
        if (counts(step) && !text_equal(step->directory, suite->directory))
            return true;
    return false;
}

const char *blame_step(const struct suite_description *suite, const struct outcome *outcome,
                       const char *cause)
{
    for (size_t i = 0; cause && i < suite->steps.count && !suite->steps.items[i].is_runner; i++) {
        const struct suite_step *step = &suite->steps.items[i];
        const struct step_result *result = result_in(outcome, i);
        if (counts(step) && step->kind != STEP_LINT &&
            (result->outcome == STEP_FAILED || result->outcome == STEP_UNFINISHED))
            return text_format("%s %s first\n%s\n%s", name_of(step), how_it_failed(result),
                               result->output ?: "", cause);
    }
    return cause;
}

static const char *outcome_name(const struct suite_step *step, const struct outcome *outcome,
                                const struct step_result *result)
{
    enum step_outcome shown = result->outcome == STEP_MISSING ? STEP_FAILED : result->outcome;
    if (step->skipped || is_absent_checker(step, result))
        shown = STEP_SKIPPED;
    /* The planted test fails in every run, so the runner's status says nothing. */
    else if (step->is_runner && outcome->facts)
        shown = outcome_count(outcome, TEST_FAILED) || outcome->breaks.count ? STEP_FAILED
                                                                             : STEP_PASSED;
    return step_outcome_name(shown);
}

void record_steps(cJSON *list, const struct gate *gate, const struct trial *trial)
{
    const struct suite_step_list *steps = steps_of(gate, trial);
    for (size_t i = 0; i < steps->count; i++) {
        const struct suite_step *step = &steps->items[i];
        const struct step_result *now = result_in(&trial->patched, i);
        bool is_whole = step->is_runner && trial->patched.facts && now->outcome == STEP_NOT_RUN;
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "command", step->title);
        json_set_text(entry, "directory", step->directory);
        json_set_text(entry, "kind", step_kind_name(step->kind));
        json_set_number(entry, "suite", (double)trial->suite);
        json_set_text(entry, "before",
                      outcome_name(step, &trial->base, result_in(&trial->base, i)));
        json_set_text(entry, "after", outcome_name(step, &trial->patched, now));
        json_set_number(entry, "wall_ms",
                        (double)(is_whole ? trial->patched.facts->wall_ms : now->wall_ms));
    }
}
