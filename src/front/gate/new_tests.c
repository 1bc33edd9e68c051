/* Runs the patch's new tests on the base's code. If all pass there, they show nothing new. */
#include "front/gate/successor.h"
#include "front/layers/layer.h"
#include "front/progress/progress.h"

/* The changed files that belong to the tests, or none unless the product changes too. */
static struct map testing_paths(const struct gate *gate)
{
    struct map paths = {0};
    bool product_changes = false;
    list_each(file, &gate->source.files) {
        if (text_is(file->role, "test", "test-data", "runner"))
            map_put(&paths, file->path, file);
        product_changes |= text_equal(file->role, "source");
    }
    return product_changes ? paths : (struct map){0};
}

/* False if one lies in a file of the product, which cannot go to the base without the change. */
static bool find_new_tests(const struct gate *gate, const struct trial *trial,
                           const struct map *testing, struct strings *ids)
{
    for (size_t i = 0; !trial->by_exit_status && i < trial->patched.count; i++) {
        const struct run_test *test = &trial->patched.items[i];
        enum test_status before = outcome_status(&trial->base, test->id);
        if (test->status != TEST_PASSED || before == TEST_PASSED || test->varies ||
            former_test(gate, trial, test))
            continue;
        /* A test that the patch makes pass does show something. */
        if (before != TEST_ABSENT || trial->unrunnable)
            return false;
        if (test->file && !map_get(testing, test->file) &&
            map_get(&gate->subject.changes.by_path, test->file))
            return false;
        strings_add(ids, test->id);
    }
    return true;
}

static bool make_tree(struct gate *gate, const struct map *testing, struct tree *tree,
                      struct error *err)
{
    struct differences taken = {0};
    list_each(change, &gate->subject.changes)
        if (map_get(testing, change->path) && change->status != CHANGE_DELETED)
            list_push(&taken,
                      (struct difference){change->path, NULL,
                                          listing_find(gate->subject.patched, change->path)});
    const char *layer = NULL;
    if (!sandbox_new_directory(&gate->sandbox, &layer, err) || !layer_write(layer, &taken, err))
        return false;
    list_each(change, &gate->subject.changes)
        if (map_get(testing, change->path) && change->status == CHANGE_DELETED &&
            !entry_is_directory(listing_find(gate->subject.patched, change->path)) &&
            !layer_delete(layer, change->path, err))
            return false;
    *tree = tree_with_layer(&gate->base, layer);
    return true;
}

static void report(struct gate *gate, const struct strings *ids, const struct run_test *first)
{
    const char *message =
        ids->count == 1
            ? "the patch's new test passes without its change too, so it shows nothing about it"
            : text_format("all %zu of the patch's new tests pass without its change too, so they "
                          "show nothing about it",
                          ids->count);
    gate_report(gate, (struct finding){.code = "passes-without-change",
                                       .message = message,
                                       .detail = strings_join(ids, "\n"),
                                       .path = first->file,
                                       .line = first->line});
}

bool check_new_tests(struct gate *gate, struct error *err)
{
    struct map testing = testing_paths(gate);
    size_t count = testing.count && !gate_rejects(gate) ? gate->project.suites.count : 0;
    struct strings *ids = arena_new(struct strings, count + 1), all = {0};
    const struct run_test *first = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!find_new_tests(gate, &gate->trials[i], &testing, &ids[i]))
            return true;
        strings_extend(&all, &ids[i]);
        first = first || !all.count ? first : outcome_find(&gate->trials[i].patched, *all.items);
    }
    struct tree tree;
    if (!first)
        return true;
    progress("running the new tests without the change");
    if (!make_tree(gate, &testing, &tree, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct suite_run *run = suite_run_new(&tree, i);
        run->plan.only = ids[i];
        run->plan.fail_fast = true;
        /* A test for a hang does hang here. */
        run->timeout_ms = ids[i].count ? 3 * gate->trials[i].patched.facts->wall_ms + 10000 : 0;
        if (ids[i].count && !suite_run_all(&gate->sandbox, run, 1, err))
            return false;
        strings_each(id, &ids[i])
            if (outcome_status(&run->outcome, id) != TEST_PASSED)
                return true;
    }
    report(gate, &all, first);
    return true;
}
