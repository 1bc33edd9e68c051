#include "front/gate/steps.h"

#include "front/progress/progress.h"

/* A step as its suite describes it, and what became of it on each tree. Any of those may be NULL.
 */
struct step_runs {
    const cJSON *step, *base, *patched, *pinned;
};

static const cJSON *first_step(const struct outcome *outcome)
{
    return json_first(json_get(outcome->facts, "steps"));
}

static const cJSON *after(const cJSON *item)
{
    return item ? item->next : NULL;
}

#define each_step(runs, suite, trial)                                                              \
    for (struct step_runs runs = {json_first(json_get(suite, "steps")),                            \
                                  first_step(&(trial)->base), first_step(&(trial)->patched),       \
                                  first_step(&(trial)->pinned)};                                   \
         (runs).step; (runs) = (struct step_runs){(runs).step->next, after((runs).base),           \
                                                  after((runs).patched), after((runs).pinned)})

static const cJSON *suite_of(const struct gate *gate, const struct trial *trial)
{
    return gate->patched.suites[trial->suite].description;
}

static bool is_kind(const cJSON *step, const char *kind)
{
    return text_equal(json_text(step, "kind", NULL), kind);
}

static bool ended(const cJSON *run, const char *outcome)
{
    return text_equal(json_text(run, "outcome", "not-run"), outcome);
}

/* Whether its status says anything about the patch. */
static bool counts(const cJSON *step)
{
    return !json_true(step, "is_runner") && !json_true(step, "tolerated") &&
           !json_true(step, "skipped");
}

static const char *name_of(const cJSON *step)
{
    const char *directory = json_text(step, "directory", ".");
    return text_format("the step '%s'%s", text_shorten(json_text(step, "title", ""), 200),
                       text_equal(directory, ".") ? "" : text_format(" in %s", directory));
}

static void report(struct gate *gate, const char *code, const cJSON *step, const cJSON *run,
                   const char *what)
{
    gate_report(gate, (struct finding){.code = code,
                                       .message = text_format("%s %s", name_of(step), what),
                                       .detail = json_text(run, "output", NULL)});
}

static const char *how_it_failed(const cJSON *run)
{
    if (ended(run, "unfinished") || ended(run, "not-run"))
        return ended(run, "unfinished") ? "does not finish" : "is not reached";
    return "fails";
}

static bool is_absent_checker(const cJSON *step, const cJSON *run)
{
    return ended(run, "missing") && (is_kind(step, "lint") || is_kind(step, "types"));
}

static const cJSON *same_step_in(const cJSON *suites, const cJSON *step)
{
    json_each(suite, suites)
        json_each(other, json_get(suite, "steps"))
            if (text_equal(json_text(other, "title", ""), json_text(step, "title", "")) &&
                text_equal(json_text(other, "directory", ""), json_text(step, "directory", "")))
                return other;
    return NULL;
}

/* More errors than before, or one of a sort that was not there. */
static bool fails_worse(const cJSON *before, const cJSON *now)
{
    struct strings old = json_strings(before, "errors"), new = json_strings(now, "errors");
    bool worse = !ended(now, json_text(before, "outcome", "")) ||
                 json_int(now, "error_count", 0) > json_int(before, "error_count", 0);
    strings_each(error, &new)
        worse |= !strings_contain(&old, error) &&
                 json_int(now, "error_count", 0) == json_int(before, "error_count", 0);
    return worse;
}

static void compare_failure(struct gate *gate, const struct step_runs *runs)
{
    const cJSON *step = runs->step, *run = runs->patched;
    const char *what = text_format("%s with the patch", how_it_failed(run));
    bool lints = is_kind(step, "lint");
    if (is_absent_checker(step, run) && (!runs->base || ended(runs->base, "missing")))
        report(gate, "step-skipped", step, NULL, "was not run: its program is not installed");
    else if (gate->patched_project.suites && !same_step_in(gate->patched_project.suites, step) &&
             ended(runs->base, "passed"))
        report(gate, "expectation-changed", step, run,
               text_format("%s, which takes it out of the command", what));
    else if (ended(runs->base, "passed"))
        report(gate, lints ? "step-failed" : "regression", step, run, what);
    else if (!runs->base || ended(runs->base, "missing") != ended(run, "missing"))
        report(gate, lints ? "step-failed" : "unchecked", step, run,
               text_format("%s, and could not run without it", what));
    else if (!lints && fails_worse(runs->base, run))
        report(gate, "unchecked", step, run, "fails without the patch, and has new errors with it");
    else
        report(gate, "already-failing", step, run, "fails without the patch too");
}

static void compare_pinned_step(struct gate *gate, const struct trial *trial,
                                const struct step_runs *runs)
{
    const struct pinning *pinning = &trial->pinning;
    bool passed_before = ended(runs->base, "passed"), lints = is_kind(runs->step, "lint");
    if (!runs->pinned || ended(runs->pinned, "passed") || ended(runs->pinned, "skipped") ||
        (!passed_before && (lints || !fails_worse(runs->base, runs->pinned))))
        return;
    /* The base's build may name a source file that the patch renames. */
    bool is_proof = passed_before && !is_kind(runs->step, "build") && !pinning->only_build_files;
    const char *code = is_proof ? "regression" : "unchecked";
    if (lints || pinning->tests.count)
        code = lints ? "step-failed" : "expectation-changed";
    struct strings undone = strings_concat(&pinning->runner, &pinning->tests);
    report(gate, code, runs->step, runs->pinned,
           text_format("%s once the patch's change to %s is undone", how_it_failed(runs->pinned),
                       text_shorten(strings_join(&undone, ", "), 300)));
}

/* A cached result stands only where the patched tree shows the very same. */
static bool differs_from_cache(const struct gate *gate, const struct trial *trial)
{
    each_step(
        runs, suite_of(gate, trial),
        trial) if (counts(runs.step) && !ended(runs.patched, "passed") &&
                   (ended(runs.base, "passed")
                        ? is_kind(runs.step, "other")
                        : !cJSON_Compare(json_get(runs.base, "errors"),
                                         json_get(runs.patched, "errors"), true))) return true;
    return false;
}

bool compare_steps(struct gate *gate, struct trial *trial, struct error *err)
{
    if (trial->base_cached && differs_from_cache(gate, trial) && !renew_base(gate, trial, err))
        return false;
    each_step(runs, suite_of(gate, trial), trial)
    {
        if (json_true(runs.step, "skipped"))
            report(gate, "step-skipped", runs.step, NULL,
                   is_kind(runs.step, "coverage")
                       ? "was not run: it reads coverage that testcell does not record"
                       : "was not run: skip_steps names it");
        if (!counts(runs.step))
            continue;
        /* Whatever ended the run has a finding of its own, and this would only repeat it. */
        if (ended(runs.patched, "not-run") && gate_rejects(gate))
            continue;
        if (!ended(runs.patched, "passed"))
            compare_failure(gate, &runs);
        if (ended(runs.patched, "passed") || !ended(runs.base, "passed"))
            compare_pinned_step(gate, trial, &runs);
    }
    return true;
}

void find_patched_command(struct gate *gate)
{
    bool may_differ = false;
    for (size_t i = 0; i < gate->project.suite_count; i++)
        may_differ |= gate->trials[i].pinning.runner.count > 0;
    struct error has_its_own_finding;
    if (may_differ && !gate->suites_from_patch &&
        !project_detect(&gate->sandbox, &gate->patched.layers, gate->request->test_command,
                        &gate->patched_project, &has_its_own_finding))
        gate->patched_project = (struct project){0};
}

static bool has_same_steps(const cJSON *suite, const cJSON *other)
{
    const cJSON *b = json_first(json_get(other, "steps"));
    json_each(a, json_get(suite, "steps")) {
        if (!text_equal(json_text(a, "title", ""), json_text(b, "title", NULL)) ||
            !text_equal(json_text(a, "directory", ""), json_text(b, "directory", NULL)))
            return false;
        b = after(b);
    }
    return !b;
}

static bool failed_before(const struct gate *gate, const cJSON *step)
{
    for (size_t i = 0; i < gate->project.suite_count; i++)
        each_step(runs, suite_of(gate, &gate->trials[i]),
                  &gate->trials[i]) if (text_equal(json_text(runs.step, "title", ""),
                                                   json_text(step, "title", "")) &&
                                        !ended(runs.patched, "passed")) return true;
    return false;
}

/* What went wrong in the new runner's call and in no run of the base's command, or NULL. */
static const char *new_trouble(const struct gate *gate, const struct outcome *outcome)
{
    size_t failed = 0, broken = 0;
    for (size_t i = 0; i < gate->project.suite_count; i++) {
        failed += outcome_count(&gate->trials[i].patched, TEST_FAILED);
        broken += (size_t)cJSON_GetArraySize(json_get(gate->trials[i].patched.facts, "breaks"));
    }
    const cJSON *breaks = json_get(outcome->facts, "breaks");
    if ((size_t)cJSON_GetArraySize(breaks) > broken)
        return json_text(json_first(breaks), "message", "");
    bool is_worse = outcome_count(outcome, TEST_FAILED) > failed ||
                    (json_int(outcome->facts, "exit_code", -1) != 0 && !failed && !broken);
    return is_worse ? json_text(outcome->facts, "output", "") : NULL;
}

static void judge_new_command(struct gate *gate, const cJSON *suite, const struct outcome *outcome)
{
    const char *what = "fails in the command as the patch has it";
    const char *trouble = new_trouble(gate, outcome);
    each_step(runs, suite, &(struct trial){.patched = *outcome})
    {
        const cJSON *step = runs.step;
        if (json_true(step, "is_runner") && trouble)
            gate_report(gate, (struct finding){.code = "unchecked",
                                               .message = text_format("%s %s", name_of(step), what),
                                               .detail = trouble});
        if (!counts(step) || ended(runs.patched, "passed") || failed_before(gate, step))
            continue;
        report(gate, is_kind(step, "lint") ? "step-failed" : "unchecked", step, runs.patched, what);
    }
}

bool check_patched_command(struct gate *gate, struct error *err)
{
    struct project changed = {.config = gate->project.config, .suites = cJSON_CreateArray()};
    json_each(suite, gate->patched_project.suites) {
        bool known = false;
        json_each(old, gate->project.suites)
            known = known || has_same_steps(suite, old);
        if (!known)
            json_push(changed.suites, json_copy(suite));
        changed.suite_count += !known;
    }
    if (!changed.suite_count || gate_rejects(gate))
        return true;
    progress("running the command as the patch has it");
    struct tree tree;
    if (!tree_prepare(&gate->sandbox, &changed, &gate->patched.layers, &tree, err))
        return fail_context(err, "with the patch");
    tree.dependencies = gate->patched.dependencies;
    for (size_t i = 0; i < changed.suite_count; i++) {
        struct suite_run *run = suite_run_new(&tree, i);
        run->checks = run->lints = true;
        if (tree.suites[i].unusable)
            gate_report(gate,
                        (struct finding){.code = "unchecked",
                                         .message = "the command that the patch brings cannot run",
                                         .detail = tree.suites[i].unusable});
        else if (!suite_run_all(&gate->sandbox, run, 1, err))
            return false;
        else
            judge_new_command(gate, tree.suites[i].description, &run->outcome);
    }
    return true;
}

const char *blame_step(const cJSON *suite, const struct outcome *outcome, const char *cause)
{
    each_step(runs, suite, &(struct trial){.base = *outcome})
    {
        if (!cause || json_true(runs.step, "is_runner"))
            break;
        if (counts(runs.step) && !is_kind(runs.step, "lint") && !is_kind(runs.step, "types") &&
            (ended(runs.base, "failed") || ended(runs.base, "unfinished")))
            return text_format("%s %s first\n%s\n%s", name_of(runs.step), how_it_failed(runs.base),
                               json_text(runs.base, "output", ""), cause);
    }
    return cause;
}

static const char *outcome_for_record(const cJSON *step, const cJSON *run,
                                      const struct outcome *outcome)
{
    if (json_true(step, "skipped") || is_absent_checker(step, run))
        return "skipped";
    /* The planted test fails in every run, so the runner's status says nothing. */
    if (json_true(step, "is_runner") && outcome->facts)
        return outcome_count(outcome, TEST_FAILED) || json_first(json_get(outcome->facts, "breaks"))
                   ? "failed"
                   : "passed";
    return ended(run, "missing") ? "failed" : json_text(run, "outcome", "not-run");
}

void record_steps(cJSON *list, const struct gate *gate, const struct trial *trial)
{
    each_step(runs, suite_of(gate, trial), trial)
    {
        cJSON *entry = json_push_object(list);
        int whole =
            json_true(runs.step, "is_runner") ? json_int(trial->patched.facts, "wall_ms", 0) : 0;
        json_set_text(entry, "command", json_text(runs.step, "title", ""));
        json_set_text(entry, "directory", json_text(runs.step, "directory", "."));
        json_set_text(entry, "kind", json_text(runs.step, "kind", "other"));
        json_set_number(entry, "suite", (double)trial->suite);
        json_set_text(entry, "before", outcome_for_record(runs.step, runs.base, &trial->base));
        json_set_text(entry, "after", outcome_for_record(runs.step, runs.patched, &trial->patched));
        json_set_number(entry, "wall_ms", json_int(runs.patched, "wall_ms", whole));
    }
}
