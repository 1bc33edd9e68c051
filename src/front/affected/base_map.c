#include "front/affected/base_map.h"

#include "common/files.h"
#include "front/cache/cache.h"
#include "front/gate/base_cache.h"
#include "front/gate/lineage.h"
#include "front/gate/unrunnable.h"
#include "front/gate/warmth.h"
#include "front/progress/progress.h"
#include "front/sandbox/inspect.h"

/* A result that a gap in the map let stand does not stand for ever. */
#define MOST_CARRIED 50

/* clang-format off */
MESSAGE(stored_map,
    (REQUIRED, one(results_reply), facts) (OPTIONAL, number, carried)
    (OPTIONAL, text, states) (OPTIONAL, text, commit)) /* for the bases to come */
/* clang-format on */

static bool read_stored(int entry, struct stored_map *stored, struct base_map *known)
{
    struct error damaged;
    if (!message_read(stored_map_type(), base_cache_read(entry), stored, &damaged))
        return false;
    *known = (struct base_map){stored->facts, stored->facts->map, .carried = stored->carried};
    return true;
}

struct results_reply *facts_without(const struct results_reply *facts, const struct strings *ids)
{
    struct results_reply *kept = arena_new(struct results_reply, 1);
    struct map dropped = map_of(*ids);
    *kept = *facts;
    kept->tests = (struct run_test_list){0};
    list_each(test, &facts->tests)
        if (!map_get(&dropped, test->id))
            list_push(&kept->tests, *test);
    return kept;
}

bool select_tests(struct gate *gate, const struct tree *tree, size_t suite,
                  const struct base_map *known, const struct tree_changes *changes,
                  struct select_reply *reply, struct error *err)
{
    struct select_request request = {.suite = tree->suites[suite].description,
                                     .config = gate->project.config,
                                     .map = known->map,
                                     .changes = changes->paths,
                                     .beside_others = changes->is_partial,
                                     .wants_likely = gate->request->fail_fast};
    list_each(test, known->map ? &known->facts->tests : &(struct run_test_list){0})
        list_push(&request.tests,
                  (struct mapped_test){test->id, test->status == TEST_PASSED, test->ms});
    struct job job = {.layers = tree_stack(tree)};
    if (!ask_inspector(&gate->sandbox, &job, select, &request, reply, err))
        return false;
    if (changes->unfollowed && !reply->whole)
        reply->whole = text_format("nothing shows which tests use %s", changes->unfollowed);
    return true;
}

/* Tracing slows a test and is in its sight. A failure that it causes would excuse the patch's. */
static bool fails_untraced_too(struct gate *gate, size_t suite, const struct outcome *traced,
                               struct strings *passing, struct error *err)
{
    struct suite_run *run = suite_run_new(&gate->base, suite);
    for (size_t i = 0; i < traced->count; i++)
        if (traced->items[i].status == TEST_FAILED)
            strings_add(&run->plan.only, traced->items[i].id);
    if (run->plan.only.count && !suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    strings_each(id, &run->plan.only)
        if (outcome_status(&run->outcome, id) != TEST_FAILED)
            strings_add(passing, id);
    return true;
}

/* Leaves `facts` NULL if the run is no basis for a map. */
static bool run_traced(struct gate *gate, size_t suite, struct exclusion *left_out,
                       struct results_reply **facts, struct strings *unmapped, struct error *err)
{
    struct suite_run *run = suite_run_new(&gate->base, suite);
    run->plants_test = run->plan.checks = run->plan.lints = run->plan.traces = true;
    run->plan.left_out = left_out;
    *facts = NULL;
    if (!warmth_run_base(gate, run, err))
        return false;
    const struct outcome *outcome = &run->outcome;
    if (!outcome->facts->map || !outcome->facts->finished || outcome->facts->cross_device ||
        outcome->facts->exit_status_only || why_unrunnable(outcome, &gate->base.dependencies))
        return true;
    *facts = outcome->facts;
    return fails_untraced_too(gate, suite, outcome, unmapped, err);
}

static bool carry_map(struct gate *gate, size_t suite, struct carry_request *request,
                      struct results_reply *facts, struct error *err)
{
    struct job job = {.layers = tree_stack(&gate->base)};
    struct carry_reply reply;
    request->suite = gate->base.suites[suite].description;
    request->newer = facts->map;
    if (!ask_inspector(&gate->sandbox, &job, carry, request, &reply, err))
        return false;
    facts->map = reply.map;
    return true;
}

static bool make_map(struct gate *gate, size_t suite, struct base_map *known, struct error *err)
{
    struct carry_request marking = {.left_out = arena_new(struct exclusion, 1)};
    progress("mapping what the tests of the base use");
    *known = (struct base_map){.origin = MAP_MADE};
    if (!run_traced(gate, suite, NULL, &known->facts, &marking.unmapped, err))
        return false;
    if (!known->facts || !marking.unmapped.count)
        return true;
    struct suite_run *plain = suite_run_new(&gate->base, suite);
    plain->plants_test = plain->plan.checks = plain->plan.lints = true;
    marking.map = known->facts->map;
    if (!carry_map(gate, suite, &marking, known->facts, err) ||
        !suite_run_all(&gate->sandbox, plain, 1, err))
        return false;
    plain->outcome.facts->map = known->facts->map;
    known->facts = plain->outcome.facts->finished ? plain->outcome.facts : NULL;
    return true;
}

/* A test may fail or skip itself for want of one that was left out. */
static bool is_no_worse(const struct results_reply *facts, const struct base_map *older,
                        const struct strings *unmapped)
{
    struct outcome before;
    struct map untraced = map_of(*unmapped);
    outcome_load(&before, older->facts);
    list_each(test, &facts->tests) {
        enum test_status was = outcome_status(&before, test->id);
        if (map_get(&untraced, test->id)) {
            test->status = TEST_PASSED;
            test->message = test->signature = NULL;
        }
        if (test->status != was && (was == TEST_PASSED || test->status == TEST_FAILED))
            return false;
    }
    list_each(broken, &facts->breaks)
        if (!outcome_break(&before, broken->file))
            return false;
    return true;
}

static void add_left_out(struct results_reply *facts, const struct results_reply *older,
                         const struct exclusion *left_out)
{
    struct outcome ran;
    struct map kept = map_of(left_out->tests);
    outcome_load(&ran, facts);
    list_each(test, &older->tests) {
        if (!map_get(&kept, test->id) || outcome_find(&ran, test->id))
            continue;
        list_push(&facts->tests, *test);
        facts->wall_ms += (uint64_t)test->ms;
    }
}

/* Leaves `known` as it is where that cannot be done. */
static bool carry_over(struct gate *gate, size_t suite, const struct base_map *older,
                       const struct tree_changes *changes, struct base_map *known,
                       struct error *err)
{
    struct select_reply selection;
    struct results_reply *facts = NULL;
    if (!select_tests(gate, &gate->base, suite, older, changes, &selection, err))
        return false;
    struct carry_request request = {
        .map = older->map, .changes = changes->paths, .left_out = selection.unaffected};
    if (selection.whole || !request.left_out->tests.count)
        return true;
    progress("bringing the map of an earlier base up to date");
    if (!run_traced(gate, suite, request.left_out, &facts, &request.unmapped, err))
        return false;
    if (!facts || !is_no_worse(facts, older, &request.unmapped))
        return true;
    add_left_out(facts, older->facts, request.left_out);
    *known = (struct base_map){facts, .origin = MAP_CARRIED, .carried = older->carried + 1};
    return carry_map(gate, suite, &request, facts, err);
}

static bool derive_map(struct gate *gate, size_t suite, int entry, struct base_map *known,
                       struct error *err)
{
    SCOPED_FD latest = base_cache_claim_for_any_base(gate, suite, "latest map");
    struct stored_map stored = {0};
    struct base_map older = {0};
    struct lineage lineage;
    read_stored(latest, &stored, &older);
    close_fd(&latest);
    if (!lineage_of_base(gate, stored.commit, &lineage, err))
        return false;
    const char *states = base_states(&gate->subject);
    if (older.map && stored.states && lineage.descends && older.carried < MOST_CARRIED) {
        struct tree_changes changes = changes_between(stored.states, states);
        if (!carry_over(gate, suite, &older, &changes, known, err))
            return false;
    }
    if (!known->facts && !make_map(gate, suite, known, err))
        return false;
    struct error edited;
    if (!subject_still_current(&gate->subject, &edited))
        return true;
    /* That a base has no map is kept too, so that it is not run twice for every patch. */
    stored = (struct stored_map){known->facts ?: &(struct results_reply){.output = ""},
                                 .carried = known->carried};
    base_cache_write(entry, stored_map_write(&stored));
    if (known->facts && lineage.commit) {
        stored.states = states;
        stored.commit = lineage.commit;
        latest = base_cache_claim_for_any_base(gate, suite, "latest map");
        base_cache_write(latest, stored_map_write(&stored));
    }
    cache_trim(gate->sandbox.policy);
    return true;
}

bool obtain_base_map(struct gate *gate, size_t suite, struct base_map *known, struct error *err)
{
    SCOPED_FD entry = base_cache_claim(gate, suite, "map");
    struct stored_map stored;
    struct select_reply reply = {0};
    *known = (struct base_map){0};
    if (entry < 0) {
        reply.whole = "the base's results cannot be cached";
    } else if (!read_stored(entry, &stored, known)) {
        if (!select_tests(gate, &gate->base, suite, known, &(struct tree_changes){0}, &reply,
                          err) ||
            (!reply.whole && !derive_map(gate, suite, entry, known, err)))
            return false;
    }
    known->map = known->facts ? known->facts->map : NULL;
    if (!known->map)
        *known = (struct base_map){.lack = reply.whole ?: "the base's run could not be traced"};
    return true;
}
