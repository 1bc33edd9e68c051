/* Makes changed lines wrong, one at a time, and asks whether the tests notice. */
#include "common/files.h"
#include "common/process.h"
#include "common/units.h"
#include "front/deep/deep.h"
#include "front/progress/progress.h"
#include "front/sandbox/inspect.h"

#define LARGEST_MUTATED (8 * MIB)
/* A mutant is taken to hang after twice the whole suite's time, and this much more. */
#define PATIENCE_MS 3000

enum fate { UNCOVERED, SURVIVED, UNFINISHED, NOT_BUILT, TIMED_OUT, KILLED, FATES };
static const char *const fate_names[FATES] = {"uncovered", "survived",  "unfinished",
                                              "not_built", "timed_out", "killed"};

struct mutant {
    const struct planned_mutant *facts;
    const char *path, *layer;
    enum fate fate; /* the highest that any suite gave it */
    struct suite_run *run;
    bool hurried; /* the budget, not the suite's own time, set the run's limit */
};

static bool make_layer(struct gate *gate, struct mutant *mutant, struct error *err)
{
    struct buffer original, text = {0};
    if (!file_read_beneath(gate->subject.patch_layer, mutant->path, LARGEST_MUTATED, &original,
                           err))
        return false;
    int start = mutant->facts->start, end = mutant->facts->end;
    if (start < 0 || end < start || (size_t)end > original.length)
        return fail(err, "a mutant lies outside %s", mutant->path);
    buffer_add(&text, original.data, (size_t)start);
    buffer_add_text(&text, mutant->facts->replacement);
    buffer_add(&text, original.data + end, original.length - (size_t)end);
    return sandbox_new_directory(&gate->sandbox, &mutant->layer, err) &&
           file_write_beneath(mutant->layer, mutant->path, text.data, text.length,
                              mutant->facts->executable ? 0755 : 0644, err);
}

static bool lists_line(const struct number_list *lines, int line)
{
    list_each(entry, lines)
        if (*entry == line)
            return true;
    return false;
}

/* False if no test executes the line. The list stays empty if it is not known which do. */
static bool find_covering_tests(const struct trial *trial, const struct mutant *mutant,
                                struct strings *tests)
{
    const struct file_coverage *coverage = outcome_coverage(&trial->patched, mutant->path);
    *tests = (struct strings){0};
    if (!coverage)
        return true;
    int line = mutant->facts->line;
    if (!lists_line(&coverage->covered, line) && !lists_line(&coverage->missed, line))
        line = mutant->facts->statement_line;
    list_each(entry, &coverage->tests)
        if (entry->line == line)
            *tests = entry->ids;
    return !lists_line(&coverage->missed, line);
}

static bool start(struct deep *deep, size_t suite, struct mutant *mutant, struct error *err)
{
    struct gate *gate = deep->gate;
    const struct trial *trial = &gate->trials[suite];
    struct strings tests;
    mutant->run = NULL;
    if (mutant->fate > SURVIVED || !suite_reaches(gate, suite, mutant->path) ||
        !find_covering_tests(trial, mutant, &tests))
        return true;
    uint64_t left = deep_time_left(deep);
    if (!left) {
        mutant->fate = UNFINISHED;
        return true;
    }
    if (!mutant->layer && !make_layer(gate, mutant, err))
        return false;
    uint64_t patience = 2 * trial->patched.facts->wall_ms + PATIENCE_MS;
    mutant->hurried = left < patience;
    mutant->run = run_of_passing(gate, suite, mutant->layer, &tests);
    mutant->run->plan.fail_fast = true;
    mutant->run->timeout_ms = mutant->hurried ? left : patience;
    return suite_run_start(&gate->sandbox, mutant->run, err);
}

static enum fate fate_in(const struct trial *trial, const struct mutant *mutant)
{
    const struct outcome *outcome = &mutant->run->outcome;
    const struct run_break *whole = outcome_break(outcome, NULL);
    const char *cut_off = outcome->facts->limit && whole ? whole->test : NULL;
    size_t passed = 0;
    for (size_t i = 0; i < outcome->count; i++) {
        const struct run_test *test = &outcome->items[i];
        if (test->status == TEST_FAILED && !text_equal(test->id, cut_off) &&
            outcome_status(&trial->patched, test->id) != TEST_FAILED)
            return KILLED;
        passed += test->status == TEST_PASSED;
    }
    if (text_equal(mutant->run->job.report.outcome, "timeout"))
        return mutant->hurried ? UNFINISHED : TIMED_OUT;
    if (trial->by_exit_status)
        return outcome->facts->exit_code ? KILLED : SURVIVED;
    list_each(broken, &outcome->breaks)
        if (!outcome_break(&trial->patched, broken->file))
            return mutant->facts->compiled ? NOT_BUILT : KILLED;
    return passed ? SURVIVED : UNCOVERED;
}

static bool finish(struct gate *gate, size_t suite, struct mutant *mutant, struct error *err)
{
    if (!mutant->run)
        return true;
    if (!suite_run_finish(&gate->sandbox, mutant->run, err))
        return false;
    enum fate fate = fate_in(&gate->trials[suite], mutant);
    mutant->fate = fate > mutant->fate ? fate : mutant->fate;
    return true;
}

static bool try_on_suite(struct deep *deep, size_t suite, struct mutant *mutants, size_t count,
                         struct error *err)
{
    /* Runs that share a database take turns, and a waiting one's limit would be out of date. */
    size_t width = network_reaches_out(&deep->gate->sandbox) ? 1 : processor_count();
    for (size_t started = 0, finished = 0; finished < count;) {
        bool room = started < count && started - finished < width;
        progress("trying mutant %zu of %zu", finished + 1, count);
        if (!(room ? start(deep, suite, &mutants[started++], err)
                   : finish(deep->gate, suite, &mutants[finished++], err)))
            return false;
    }
    return true;
}

static void report_survivor(struct gate *gate, const struct mutant *mutant)
{
    struct finding finding = {.code = "mutant-survived",
                              .message = "the tests still pass with this line made wrong",
                              .detail = mutant->facts->diff,
                              .path = mutant->path,
                              .line = mutant->facts->line};
    gate_report(gate, finding);
}

bool check_mutants(struct deep *deep, struct error *err)
{
    struct gate *gate = deep->gate;
    uint64_t started_ms = monotonic_ms();
    struct job job;
    struct mutants_request request = {gate_change_request(gate, &job), gate_changed_code(gate)};
    struct mutants_reply reply;
    if (!ask_inspector(&gate->sandbox, &job, mutants, &request, &reply, err))
        return false;
    deep_leave_out_all(deep, DEEP_MUTATION, &reply.left_out);
    struct {
        struct mutant *items;
        size_t count;
    } mutants = {0};
    list_each(facts, &reply.mutants)
        list_push(&mutants, (struct mutant){.facts = facts, .path = facts->path});
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (!try_on_suite(deep, i, mutants.items, mutants.count, err))
            return false;
    int total = reply.total, counts[FATES] = {0};
    counts[UNFINISHED] = total - (int)mutants.count;
    for (size_t i = 0; i < mutants.count; i++) {
        counts[mutants.items[i].fate]++;
        if (mutants.items[i].fate == SURVIVED)
            report_survivor(gate, &mutants.items[i]);
    }
    for (size_t fate = 0; fate < FATES; fate++)
        deep_count(deep, "mutants", fate_names[fate], counts[fate]);
    deep_count(deep, "mutants", "wall_ms", (int)(monotonic_ms() - started_ms));
    if (counts[UNFINISHED])
        deep_cut_short(deep, DEEP_MUTATION,
                       text_format("%d of %d places", counts[UNFINISHED], total),
                       deep_time_left(deep) ? "there are too many" : OUT_OF_TIME);
    return true;
}
