#include "front/gate/probes.h"

#include "common/digest.h"
#include "common/path.h"
#include "common/protocol/probes.h"
#include "front/gate/coverage.h"
#include "front/gate/nearest.h"
#include "front/gate/successor.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"
#include "front/sandbox/inspect.h"

#define MARK_LETTERS 8
#define MOST_TRAPS 12
#define MOST_FAILURES_BY_CHANCE 2

struct inquiry {
    struct gate *gate;
    bool deleted;
    const char *reports, *marks; /* where the marks go, and how their names start */
    struct map vouched, seen;    /* their numbers: from runs without a failure, and from any run */
    const char *spoilt;          /* how the marks kept a test from passing, or NULL */
    size_t traps;
};

struct probed_tree {
    struct tree tree;
    struct probed_unit_list units;
};

static bool place(struct inquiry *inquiry, enum probe_kind kind, const struct doubt *doubts,
                  size_t count, struct probed_tree *probed, struct error *err)
{
    struct gate *gate = inquiry->gate;
    struct job job;
    struct probes_request request = {.change = gate_change_request(gate, &job),
                                     .deleted = inquiry->deleted,
                                     .kind = kind,
                                     .marks = path_join(inquiry->reports, inquiry->marks)};
    for (const struct doubt *doubt = doubts; doubt < doubts + count; doubt++)
        list_push(&request.targets,
                  (struct probe_target){doubt->path, doubt->unit->name, doubt->unit->line});
    struct probes_reply reply;
    const char *layer = NULL;
    if (!sandbox_new_directory(&gate->sandbox, &request.out, err))
        return false;
    job.collect = request.out;
    if (!ask_inspector(&gate->sandbox, &job, probes, &request, &reply, err) ||
        !planned_directory(request.out, "layer", &layer, err))
        return false;
    *probed = (struct probed_tree){
        tree_with_layer(inquiry->deleted ? &gate->base : &gate->patched, layer), reply.units};
    return reply.units.count == count || fail(err, "the inspector left out a probe");
}

static const struct outcome *judged_run(const struct inquiry *inquiry, const struct trial *trial)
{
    return inquiry->deleted ? &trial->base : &trial->patched;
}

/* With no ids, the whole suite. */
static bool run(const struct inquiry *inquiry, const struct trial *trial, const struct tree *tree,
                struct strings ids, struct outcome *outcome, struct error *err)
{
    struct suite_run *run = suite_run_new(tree, trial->suite);
    run->plan.reports = inquiry->reports;
    run->plan.marks = inquiry->marks;
    run->plan.budgets = trial->budgets;
    run->plan.only = selection_of(trial, &ids);
    if (!suite_run_all(&inquiry->gate->sandbox, run, 1, err))
        return false;
    conform_to_trial(trial, &run->outcome);
    *outcome = run->outcome;
    return true;
}

/* Splits the ids by whether they pass in `later`. A test whose parameters come from chance has
 * another id in each run, and has lost nothing by that. */
static struct strings no_longer_passing(const struct strings *ids, const struct outcome *judged,
                                        const struct outcome *later, struct strings *still)
{
    struct families before = families_of(judged), after = families_of(later);
    struct strings lost = {0};
    strings_each(id, ids) {
        enum test_status status = outcome_status(later, id);
        bool passes = status == TEST_PASSED ||
                      (status == TEST_ABSENT &&
                       same_function_survives(outcome_find(judged, id), &before, &after));
        strings_add(passes ? still : &lost, id);
    }
    return lost;
}

static const char *how_spoilt(const struct outcome *outcome, const char *id)
{
    const struct run_test *test = outcome_find(outcome, id);
    const struct run_break *broken = outcome_first_break(outcome);
    if (test && test->status == TEST_FAILED)
        return text_format("%s fails with a probe in place\n%s", id, test->message ?: "");
    return text_format("the tests do not run with a probe in place\n%s",
                       broken ? broken->message : "");
}

static bool is_clean(const struct outcome *outcome, const struct outcome *judged)
{
    return !outcome_has_failures(outcome) && !outcome_has_new_break(outcome, judged);
}

/* A mark does not say which test left it, so it counts only from a run in which none failed. A test
 * that objects to the probes themselves, as one that checks the layout does, is left out of a
 * second run. */
static bool collect_marks(struct inquiry *inquiry, const struct trial *trial,
                          const struct tree *tree, struct error *err)
{
    const struct outcome *judged = judged_run(inquiry, trial);
    struct strings ids = passing_tests(judged), all = {0};
    bool narrow = outcome_has_failures(judged) ||
                  (outcome_count(judged, TEST_SKIPPED) && judged->count <= MOST_NAMED_TESTS);
    progress("probing what the tests execute of the %s code",
             inquiry->deleted ? "deleted" : "changed");
    for (int attempt = 0; attempt < 2 && ids.count; attempt++) {
        struct outcome outcome;
        if (!run(inquiry, trial, tree, narrow || attempt ? ids : all, &outcome, err))
            return false;
        struct strings still = {0}, lost = no_longer_passing(&ids, judged, &outcome, &still);
        bool clean = is_clean(&outcome, judged);
        list_each(mark, &outcome.facts->marks)
            map_put(clean && still.count ? &inquiry->vouched : &inquiry->seen,
                    text_format("%d", *mark), trial);
        if (lost.count && !inquiry->spoilt)
            inquiry->spoilt = how_spoilt(&outcome, lost.items[0]);
        if (clean || !lost.count)
            break;
        ids = still;
    }
    return true;
}

/* Without a coverage tool, every change is probed. Its nearest tests often leave all the marks, and
 * then the rest have nothing to add. If not, their run is forgotten. */
static bool try_nearest_tests(struct inquiry *inquiry, const struct trial *trial,
                              const struct probed_tree *marked, struct error *err)
{
    if (inquiry->deleted || trial->patched.coverage.count || !can_select(inquiry->gate, trial))
        return true;
    struct strings ids = nearest_tests(inquiry->gate, &trial->patched), still = {0};
    struct outcome outcome;
    if (!ids.count)
        return true;
    progress("probing what the nearest tests execute");
    if (!run(inquiry, trial, &marked->tree, ids, &outcome, err))
        return false;
    if (no_longer_passing(&ids, &trial->patched, &outcome, &still).count ||
        !is_clean(&outcome, &trial->patched) || outcome_count(&outcome, TEST_SKIPPED))
        return true;
    struct map left = {0};
    list_each(mark, &outcome.facts->marks)
        map_put(&left, text_format("%d", *mark), trial);
    list_each(unit, &marked->units)
        list_each(mark, &unit->marks)
            if (!map_get(&left, text_format("%d", mark->number)))
                return true;
    inquiry->vouched = left;
    return true;
}

/* A test has noticed if it stops passing with the trap armed, and passes with it disarmed. */
static bool is_noticed(struct inquiry *inquiry, const struct trial *trial, struct doubt *doubt,
                       const struct probed_tree *armed, struct error *err)
{
    const struct outcome *judged = judged_run(inquiry, trial);
    struct strings ids = passing_tests(judged), all = {0}, ignored = {0}, noticed = {0};
    struct outcome outcome;
    if (!ids.count)
        return true;
    if (!run(inquiry, trial, &armed->tree, all, &outcome, err))
        return false;
    struct strings lost = no_longer_passing(&ids, judged, &outcome, &ignored);
    if (lost.count && lost.count <= MOST_FAILURES_BY_CHANCE) {
        if (!run(inquiry, trial, &armed->tree, lost, &outcome, err))
            return false;
        lost = no_longer_passing(&lost, judged, &outcome, &ignored);
    }
    if (!lost.count)
        return true;
    if (armed->units.items[0].breaks_build) {
        doubt->evidence = EVIDENCE_RAN;
        return true;
    }
    struct probed_tree disarmed;
    if (!place(inquiry, PROBE_DISARMED, doubt, 1, &disarmed, err) ||
        !run(inquiry, trial, &disarmed.tree, all, &outcome, err))
        return false;
    no_longer_passing(&lost, judged, &outcome, &noticed);
    doubt->evidence = noticed.count ? EVIDENCE_RAN : EVIDENCE_UNKNOWN;
    doubt->why_unknown = how_spoilt(&outcome, lost.items[0]);
    return true;
}

static bool set_trap(struct inquiry *inquiry, struct doubt *doubt, struct error *err)
{
    if (inquiry->traps++ >= MOST_TRAPS) {
        doubt->why_unknown = inquiry->spoilt ?: "too many changes each need a run of their own";
        return true;
    }
    progress("checking that the tests notice a failure in %s", doubt->path);
    struct probed_tree armed;
    if (!place(inquiry, PROBE_ARMED, doubt, 1, &armed, err))
        return false;
    if (armed.units.items[0].obstacle) {
        doubt->why_unknown = inquiry->spoilt ?: armed.units.items[0].obstacle;
        return true;
    }
    doubt->evidence = EVIDENCE_NEVER_RAN;
    for (size_t i = 0; i < inquiry->gate->project.suites.count; i++)
        if (doubt->evidence != EVIDENCE_RAN &&
            !is_noticed(inquiry, &inquiry->gate->trials[i], doubt, &armed, err))
            return false;
    return true;
}

static bool has_mark(const struct map *marks, const struct probed_unit *unit)
{
    list_each(mark, &unit->marks)
        if (map_get(marks, text_format("%d", mark->number)))
            return true;
    return false;
}

static bool conclude(struct inquiry *inquiry, struct doubt *doubt, const struct probed_unit *unit,
                     struct error *err)
{
    if (unit->obstacle) {
        doubt->why_unknown = text_format("no probe can be placed: %s", unit->obstacle);
        return true;
    }
    bool ran = has_mark(&inquiry->vouched, unit);
    if (!ran && (unit->needs_trap || inquiry->spoilt || has_mark(&inquiry->seen, unit)))
        return set_trap(inquiry, doubt, err);
    doubt->evidence = ran ? EVIDENCE_RAN : EVIDENCE_NEVER_RAN;
    list_each(mark, &unit->marks) {
        bool covered = map_get(&inquiry->vouched, text_format("%d", mark->number));
        list_each(line, &mark->lines)
            list_push(covered ? &doubt->covered : &doubt->missed, *line);
    }
    return true;
}

static bool awaits_marks(const struct inquiry *inquiry, const struct probed_unit_list *units)
{
    list_each(unit, units)
        if (unit->marks.count && !has_mark(&inquiry->vouched, unit))
            return true;
    return false;
}

static bool start_inquiry(struct inquiry *inquiry, const struct doubts *doubts,
                          struct probed_tree *marked, struct error *err)
{
    inquiry->marks = text_format("%s-", random_name(MARK_LETTERS));
    return sandbox_new_directory(&inquiry->gate->sandbox, &inquiry->reports, err) &&
           place(inquiry, PROBE_MARK, doubts->items, doubts->count, marked, err);
}

bool mark_changed_functions(struct gate *gate, struct suite_run *run, bool *marked,
                            struct error *err)
{
    struct doubts functions = {0};
    list_each(file, &gate->source.files)
        list_each(unit, &file->units)
            if (unit->first)
                list_push(&functions, (struct doubt){.path = file->path, .unit = unit});
    struct inquiry inquiry = {.gate = gate};
    struct probed_tree probed = {0};
    if (functions.count && !start_inquiry(&inquiry, &functions, &probed, err))
        return false;
    *marked = awaits_marks(&inquiry, &probed.units);
    if (*marked) {
        run->tree = probed.tree;
        run->plan.reports = inquiry.reports;
        run->plan.marks = inquiry.marks;
    }
    return true;
}

bool probe(struct gate *gate, bool deleted, struct doubts *doubts, struct error *err)
{
    if (!doubts->count)
        return true;
    progress("placing probes");
    struct inquiry inquiry = {.gate = gate, .deleted = deleted};
    struct probed_tree marked;
    if (!start_inquiry(&inquiry, doubts, &marked, err))
        return false;
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (awaits_marks(&inquiry, &marked.units) &&
            !try_nearest_tests(&inquiry, &gate->trials[i], &marked, err))
            return false;
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (awaits_marks(&inquiry, &marked.units) &&
            !collect_marks(&inquiry, &gate->trials[i], &marked.tree, err))
            return false;
    for (size_t i = 0; i < doubts->count; i++)
        if (!conclude(&inquiry, &doubts->items[i], &marked.units.items[i], err))
            return false;
    return true;
}

static const char *names_of(const struct doubt *doubts, size_t count, enum evidence evidence,
                            const struct doubt **first)
{
    struct strings names = {0};
    *first = NULL;
    for (const struct doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        if (doubt->evidence != evidence)
            continue;
        strings_add(&names, doubt->unit->first ? doubt->unit->name : "the top level");
        *first = *first ?: doubt;
    }
    return text_format("%s in %s", text_shorten(strings_join(&names, ", "), 300), doubts->path);
}

void report_doubts(struct gate *gate, bool deleted, const struct doubt *doubts, size_t count)
{
    const struct doubt *first = NULL;
    const char *names = names_of(doubts, count, EVIDENCE_NEVER_RAN, &first);
    struct finding finding = {.code = "untested", .path = doubts->path};
    if (first) {
        finding.line = deleted ? 0 : first->unit->line;
        finding.message =
            deleted ? text_format("the patch deletes %s, which no passing test executed", names)
                    : text_format("no passing test executes the change to %s", names);
        gate_report(gate, finding);
    }
    names = names_of(doubts, count, EVIDENCE_UNKNOWN, &first);
    if (first) {
        finding.code = "unchecked";
        finding.line = deleted ? 0 : first->unit->line;
        finding.message = text_format("nothing can show whether a test executes the %s %s",
                                      deleted ? "deleted" : "change to", names);
        finding.detail = first->why_unknown;
        gate_report(gate, finding);
    }
}

size_t doubts_about(const struct doubts *doubts, size_t at, const char *path)
{
    size_t end = at;
    while (end < doubts->count && text_equal(doubts->items[end].path, path))
        end++;
    return end - at;
}
