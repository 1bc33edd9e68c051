/* With --affected, a test that is the same in the patched and the pinned tree runs only once. That
 * is in the pinned run, where none of the patch's tests can have prepared the ground for it. */
#include "front/affected/base_map.h"

static struct tree_changes pinned_changes(const struct gate *gate, const struct pinning *pinning)
{
    struct map pinned = map_of(pinning->tests);
    struct tree_changes all = changes_of_patch(&gate->subject),
                        some = {.unfollowed = all.unfollowed, .is_partial = true};
    list_each(change, &all.paths)
        if (map_get(&pinned, change->path) || text_equal(change->status, "directory"))
            list_push(&some.paths, *change);
    return some;
}

bool choose_for_pinned_only(struct gate *gate, struct trial *trial, struct suite_run *patched,
                            struct error *err)
{
    if (!trial->pinning.tests.count || trial->pinning.runner.count)
        return true;
    struct base_map known = {trial->choice.base, .map = trial->choice.base->map};
    struct tree_changes changes = pinned_changes(gate, &trial->pinning);
    struct select_reply reply;
    if (!select_tests(gate, &gate->patched, trial->suite, &known, &changes, &reply, err))
        return false;
    if (reply.whole || !reply.unaffected->tests.count)
        return true;
    const struct exclusion *own = trial->choice.pinned_only = reply.unaffected;
    const struct exclusion *neither =
        gate->patched.suites[trial->suite].left_out ?: &(struct exclusion){0};
    patched->plan.left_out = arena_new(struct exclusion, 1);
    *patched->plan.left_out = (struct exclusion){strings_concat(&own->tests, &neither->tests),
                                                 strings_concat(&own->groups, &neither->groups)};
    return true;
}

/* Both trees have the same source, and so the same lines. */
static void add_coverage(const struct outcome *patched, const struct outcome *pinned)
{
    struct results_reply *facts = patched->facts;
    list_each(file, &facts->coverage) {
        const struct file_coverage *other = outcome_coverage(pinned, file->path);
        if (!other)
            continue;
        file->lost = file->lost ?: other->lost;
        list_each(line, &other->covered)
            list_push(&file->covered, *line);
        list_each(line, &other->missed)
            list_push(&file->missed, *line);
    }
    list_each(file, &pinned->facts->coverage)
        if (!outcome_coverage(patched, file->path))
            list_push(&facts->coverage, *file);
    facts->coverage_includes_failures |= pinned->facts->coverage_includes_failures;
    facts->coverage_includes_skips |= pinned->facts->coverage_includes_skips;
}

void take_from_pinned(struct trial *trial)
{
    const struct exclusion *only = trial->choice.pinned_only;
    struct results_reply *facts = trial->patched.facts;
    struct map ids = map_of(only->tests), groups = map_of(only->groups);
    /* A change to the source may give a file more cases than the base had. */
    list_each(test, &trial->pinned)
        if (!outcome_find(&trial->patched, test->id) &&
            (map_get(&ids, test->id) || (test->file && map_get(&groups, test->file))))
            list_push(&facts->tests, *test);
    list_each(doubt, &trial->pinned.facts->doubts)
        list_push(&facts->doubts, *doubt);
    add_coverage(&trial->patched, &trial->pinned);
    outcome_load(&trial->patched, facts);
}
