/* Runs each proposal on a layer of its own, and sorts what fails. */
#include "front/progress/progress.h"
#include "front/prove/proof.h"

#include <string.h>

#define RUN_TIMEOUT_MS 120000
/* A test that fails half of the time passes for a regression once in 128 proofs. */
#define RERUNS 3
#define MOST_RUN_ALONE 8
#define MOST_RESUMPTIONS 20

/* A proposal, or the part of it that a crash kept from running. */
struct attempt {
    struct proposal *proposal;
    struct strings only;
    struct failure *failures;
    size_t count;
    bool timed_out;
};

struct suite_run proposal_run(const struct proof *proof, const struct proposal *proposal,
                              const struct tree *tree)
{
    struct suite_run run = {
        .tree = tree_with_layer(tree, proposal->layer),
        .suite = proposal->suite,
        .timeout_ms = proof->request->sandbox.run.limits.timeout_ms ?: RUN_TIMEOUT_MS,
    };
    strings_add(&run.plan.files, proposal->path);
    return run;
}

static struct suite_run run_of(const struct proof *proof, const struct proposal *proposal,
                               const struct tree *tree, const struct strings *only)
{
    struct suite_run run = proposal_run(proof, proposal, tree);
    run.plan.only = *only;
    if (only->count)
        run.plan.files = (struct strings){0};
    return run;
}

void proof_add_coverage(struct proof *proof, const struct outcome *outcome)
{
    for (size_t i = 0; outcome->facts && i < outcome->facts->coverage.count; i++) {
        const struct file_coverage *file = &outcome->facts->coverage.items[i];
        if (file->lost)
            continue;
        cJSON *lines = json_object_at(proof->coverage, file->path);
        list_each(line, &file->missed)
            if (!json_get(lines, text_format("%d", *line)))
                json_set_bool(lines, text_format("%d", *line), false);
        list_each(line, &file->covered)
            json_set_bool(lines, text_format("%d", *line), true);
    }
}

static struct failure failure_of_file(const struct proposal *proposal, const char *file,
                                      const char *message)
{
    const char *id = proposal->path ?: proposal->name;
    return (struct failure){
        .test =
            {.id = id, .name = id, .file = file ?: id, .message = message, .status = TEST_FAILED},
        .whole_file = true,
        .sorting = SORTED_BROKEN_TEST,
    };
}

/* How the same test, or the file as a whole, fared in another run. */
static struct failure counterpart(const struct proposal *proposal, const struct failure *failure,
                                  const struct outcome *outcome)
{
    const struct run_test *test =
        failure->whole_file ? NULL : outcome_find(outcome, failure->test.id);
    const struct run_break *broke = outcome_first_break(outcome);
    struct failure other =
        failure_of_file(proposal, broke ? broke->file : NULL, broke ? broke->message : "");
    if (test)
        other = (struct failure){.test = *test};
    else if (!broke)
        other.test.status =
            failure->whole_file && outcome_count(outcome, TEST_PASSED) ? TEST_PASSED : TEST_ABSENT;
    other.test.message = other.test.message ?: "";
    return other;
}

static bool is_subtest_of(const struct run_test *inner, const struct run_test *outer)
{
    const char *rest = text_starts(inner->id, outer->id) ? inner->id + strlen(outer->id) : "";
    return *rest == '/' || text_starts(rest, " / ") || text_starts(rest, " > ");
}

/* A test fails along with its subtest. The inner one stands for both, unless only the outer has the
 * explanation, as with a subtest's panic. */
static bool is_echo(const struct outcome *outcome, const struct run_test *test)
{
    for (size_t i = 0; i < outcome->count; i++) {
        const struct run_test *other = &outcome->items[i];
        bool told = *(test->message ?: ""), other_told = *(other->message ?: "");
        if (other->status == TEST_FAILED &&
            ((is_subtest_of(other, test) && (other_told || !told)) ||
             (is_subtest_of(test, other) && other_told && !told)))
            return true;
    }
    return false;
}

static void take_results(struct attempt *attempt, const struct outcome *outcome)
{
    struct proposal *proposal = attempt->proposal;
    size_t known = proposal->failures.count;
    bool any_failed = false;
    for (size_t i = 0; i < outcome->count; i++) {
        struct run_test test = outcome->items[i];
        proposal->passed += test.status == TEST_PASSED;
        proposal->skipped += test.status == TEST_SKIPPED || test.status == TEST_EXPECTED_FAILURE;
        if (test.status != TEST_FAILED || is_echo(outcome, &test))
            continue;
        test.message = test.message ?: "";
        any_failed = true;
        list_push(&proposal->failures, (struct failure){.test = test});
    }
    struct failure whole = counterpart(proposal, &(struct failure){.whole_file = true}, outcome);
    if (!outcome->count && whole.test.status == TEST_ABSENT)
        whole.test.message = "the runner collected no test from it";
    if (!any_failed && (whole.test.status == TEST_FAILED || !outcome->count))
        list_push(&proposal->failures, whole);
    /* Asked for tests by name, a runner may skip its vet, half the cost of each rerun. */
    if (any_failed && proposal->tests.count && !attempt->only.count)
        for (size_t i = 0; i < outcome->count; i++)
            strings_add(&attempt->only, outcome->items[i].id);
    attempt->count = proposal->failures.count - known;
    attempt->failures = attempt->count ? proposal->failures.items + known : NULL;
    attempt->timed_out = outcome->facts->limit;
}

/* False only if the run shows that the test executes none of the change. */
static bool may_reach_change(const struct proof *proof, const struct outcome *outcome)
{
    if (!outcome->facts->coverage_includes_failures)
        return true;
    list_each(file, &proof->gate.source.files) {
        const struct file_coverage *lines = outcome_coverage(outcome, file->path);
        list_each(unit, &file->units) {
            if (!lines || lines->lost || !unit->first)
                return true;
            list_each(line, &lines->covered)
                if (*line >= unit->first && *line <= unit->last)
                    return true;
        }
    }
    return false;
}

static enum sorting sort_by_base(const struct proof *proof, const struct attempt *attempt,
                                 const struct failure *failure, const struct failure *base)
{
    if (base->test.status == TEST_PASSED)
        return SORTED_REGRESSION;
    bool hangs = attempt->timed_out && failure->whole_file;
    if (!hangs && fault_of(proof, attempt->proposal, failure) == FAULT_IN_TEST)
        return SORTED_BROKEN_TEST;
    return base->test.status == TEST_FAILED && fails_alike(proof, attempt->proposal, failure, base)
               ? SORTED_ALREADY_BROKEN
               : SORTED_GAP;
}

/* On the base, another test's crash or import may have kept this one from running. And a file that
 * only the new code can load may still fail in the old. */
static bool look_closer(struct proof *proof, const struct attempt *attempt, struct failure *failure,
                        const struct outcome *base_run, struct error *err)
{
    const struct proposal *proposal = attempt->proposal;
    struct sandbox *sandbox = &proof->gate.sandbox;
    struct strings only = {0};
    strings_add(&only, failure->test.id);
    struct suite_run *run = arena_new(struct suite_run, 1);
    if (base_run->count && !outcome_find(base_run, failure->test.id)) {
        *run = run_of(proof, proposal, &proof->gate.base, &only);
        if (!suite_run_all(sandbox, run, 1, err))
            return false;
        struct failure base = counterpart(proposal, failure, &run->outcome);
        failure->sorting = sort_by_base(proof, attempt, failure, &base);
    }
    if (failure->sorting != SORTED_GAP || attempt->timed_out ||
        strstr(failure->test.message, "panic: "))
        return true;
    *run = run_of(proof, proposal, &proof->gate.patched, &only);
    run->plan.coverage = proof->targets;
    run->plan.count_failures = true;
    if (!suite_run_all(sandbox, run, 1, err))
        return false;
    if (outcome_status(&run->outcome, failure->test.id) == TEST_FAILED &&
        run->outcome.facts->finished && proof->targets.count &&
        !may_reach_change(proof, &run->outcome))
        failure->sorting = SORTED_ALREADY_BROKEN;
    return true;
}

/* Runs it again with the change and, if that is still of interest, without. */
static bool rerun(struct proof *proof, struct attempt *attempt, unsigned round, struct error *err)
{
    const struct proposal *proposal = attempt->proposal;
    size_t trees = round == 0 ? 2 : 0;
    for (size_t i = 0; round && i < attempt->count; i++)
        if (failure_counts(&attempt->failures[i]) && trees < 2)
            trees = attempt->failures[i].sorting == SORTED_REGRESSION ? 2 : 1;
    struct suite_run *runs = arena_new(struct suite_run, 2);
    runs[0] = run_of(proof, proposal, &proof->gate.patched, &attempt->only);
    runs[1] = run_of(proof, proposal, &proof->gate.base, &attempt->only);
    if (!suite_run_all(&proof->gate.sandbox, runs, trees, err))
        return false;
    for (size_t i = 0, alone = 0; trees && i < attempt->count; i++) {
        struct failure *failure = &attempt->failures[i];
        struct failure base = counterpart(proposal, failure, &runs[1].outcome);
        if (round == 0)
            failure->sorting = sort_by_base(proof, attempt, failure, &base);
        if (counterpart(proposal, failure, &runs[0].outcome).test.status == TEST_PASSED ||
            (failure->sorting == SORTED_REGRESSION && base.test.status == TEST_FAILED))
            failure->sorting = SORTED_FLAKY;
        if (round == 0 && failure->sorting == SORTED_GAP && !failure->whole_file &&
            alone++ < MOST_RUN_ALONE &&
            !look_closer(proof, attempt, failure, &runs[1].outcome, err))
            return false;
    }
    return true;
}

static bool sort_failures(struct proof *proof, struct attempt *attempt, struct error *err)
{
    unsigned rounds = !attempt->count ? 0 : attempt->timed_out ? 1 : RERUNS;
    for (unsigned round = 0; round < rounds; round++) {
        progress("rerunning %s", attempt->proposal->path);
        if (!rerun(proof, attempt, round, err))
            return false;
    }
    return true;
}

static bool settle(struct proof *proof, struct proposal *proposal, struct suite_run *run,
                   struct error *err)
{
    struct attempt attempt = {.proposal = proposal};
    struct strings expected = proposal->tests;
    for (unsigned resumed = 0;; resumed++) {
        take_results(&attempt, &run->outcome);
        proof_add_coverage(proof, &run->outcome);
        if (!sort_failures(proof, &attempt, err))
            return false;
        struct strings missing = {0};
        strings_each(id, &expected)
            if (!outcome_find(&run->outcome, id))
                strings_add(&missing, id);
        if (!attempt.count || !missing.count || missing.count == expected.count ||
            resumed == MOST_RESUMPTIONS)
            return true;
        attempt.only = expected = missing;
        *run = run_of(proof, proposal, &proof->gate.patched, &missing);
        run->plan.coverage = proof->targets;
        if (!suite_run_all(&proof->gate.sandbox, run, 1, err))
            return false;
    }
}

bool proposals_try(struct proof *proof, const struct proposals *proposals, struct error *err)
{
    struct suite_run *runs = arena_new(struct suite_run, proposals->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < proposals->count; i++) {
        struct proposal *proposal = proposals->items[i];
        if (!proposal->path) {
            list_push(&proposal->failures,
                      failure_of_file(proposal, NULL, "no suite can run a test at that path"));
            continue;
        }
        runs[count] = proposal_run(proof, proposal, &proof->gate.patched);
        runs[count++].plan.coverage = proof->targets;
    }
    progress("running %zu proposal%s", count, plural(count));
    if (!suite_run_all(&proof->gate.sandbox, runs, count, err))
        return false;
    for (size_t i = 0; i < proposals->count; i++)
        if (proposals->items[i]->path && !settle(proof, proposals->items[i], runs++, err))
            return false;
    return true;
}
