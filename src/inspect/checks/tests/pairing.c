/* Works out which test of the base became which test of the patched tree. */
#include "inspect/checks/tests/tests.h"

#include <string.h>

#define EFFORT 500000
/* How alike two bodies must be for one test, under its old name and under another. */
#define ALIKE_WHEN_MOVED 0.4
#define ALIKE_WHEN_RENAMED 0.75

enum clue { PLACE = 1, NAME = 2, BODY = 4 };

static const char *key_of(const struct test *test, unsigned clues)
{
    return text_format("%d\n%s\n%s\n%s\n%s", test->is_helper, clues & PLACE ? test->file->path : "",
                       clues & PLACE ? test->group : "", clues & NAME ? test->name : "",
                       clues & BODY ? node_text(test->file->syntax, test->body) : "");
}

static void pair(struct test *old, struct test *new, bool renamed)
{
    old->partner = new;
    new->partner = old;
    old->renamed = new->renamed = renamed;
}

static void pair_by(struct test_changes *changes, unsigned clues)
{
    struct map waiting = {0};
    for (size_t i = changes->before.count; i-- > 0;) {
        struct test *old = changes->before.items[i];
        if (old->partner)
            continue;
        const char *key = key_of(old, clues);
        if (!map_get(&waiting, key))
            map_put(&waiting, key, arena_new(struct tests, 1));
        list_push((struct tests *)map_get(&waiting, key), old);
    }
    for (size_t i = 0; i < changes->after.count && waiting.count > 0; i++) {
        struct test *new = changes->after.items[i];
        struct tests *olds = new->partner ? NULL : map_get(&waiting, key_of(new, clues));
        if (olds && olds->count > 0)
            pair(olds->items[--olds->count], new, !(clues & PLACE));
    }
}

static void pair_by_likeness(struct test_changes *changes, bool same_name)
{
    struct tests arrivals = {0};
    for (size_t i = 0; i < changes->after.count; i++)
        if (!changes->after.items[i]->partner && !changes->after.items[i]->is_helper)
            list_push(&arrivals, changes->after.items[i]);
    for (size_t i = 0; i < changes->before.count; i++) {
        struct test *old = changes->before.items[i], *best = NULL;
        if (old->partner || old->is_helper)
            continue;
        double most = same_name ? ALIKE_WHEN_MOVED : ALIKE_WHEN_RENAMED;
        for (size_t j = 0; j < arrivals.count && changes->effort > 0; j++) {
            struct test *new = arrivals.items[j];
            if (new->partner || (same_name && !text_equal(old->name, new->name)))
                continue;
            changes->effort--;
            double likeness = terms_similarity(&test_read(old)->terms, &test_read(new)->terms);
            if (likeness > most || (!best && likeness >= most)) {
                most = likeness;
                best = new;
            }
        }
        if (best)
            pair(old, best, true);
    }
}

static void mark_kept(struct test *old, struct test *new)
{
    struct map waiting = {0};
    for (size_t i = 0; i < old->assertions.count; i++) {
        struct assertion *assertion = &old->assertions.items[i];
        if (!map_get(&waiting, assertion->shape))
            map_put(&waiting, assertion->shape, arena_new(struct strings, 1));
        strings_add(map_get(&waiting, assertion->shape), assertion->shape);
    }
    for (size_t i = 0; i < new->assertions.count; i++) {
        struct strings *copies = map_get(&waiting, new->assertions.items[i].shape);
        if (copies && copies->count > 0) {
            copies->count--;
            new->assertions.items[i].kept = true;
        }
    }
}

static bool is_edited(struct test *new)
{
    struct test *old = new->partner;
    if (!old)
        return true;
    /* A table elsewhere in the file may feed it. */
    bool has_table = new->is_parametrised || strstr(node_text(new->file->syntax, new->body), "for");
    if (text_equal(node_text(old->file->syntax, old->node),
                   node_text(new->file->syntax, new->node)))
        return has_table && !terms_within(&test_read(new)->reach, TERM_ANY, &test_read(old)->reach);
    return true;
}

struct test_changes *test_changes_of(const struct review *review)
{
    static const struct review *known;
    static struct test_changes changes;
    if (known == review)
        return &changes;
    known = review;
    changes = (struct test_changes){.effort = EFFORT};
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        bool is_rust = item->language && text_equal(item->language->name, "rust");
        bool unchecked = item->file->after.exists && !item->after;
        if ((role_is_testing(item->file->role) || is_rust) && !unchecked) {
            tests_find(&changes.before, item->file->path, item->before);
            tests_find(&changes.after, item->file->path, item->after);
        }
    }
    pair_by(&changes, PLACE | NAME | BODY);
    pair_by(&changes, NAME | BODY);
    pair_by(&changes, PLACE | NAME);
    pair_by_likeness(&changes, true);
    pair_by(&changes, BODY);
    pair_by_likeness(&changes, false);
    for (size_t i = 0; i < changes.after.count; i++) {
        struct test *new = changes.after.items[i];
        if (!is_edited(new))
            continue;
        list_push(&changes.edited, test_read(new));
        if (new->partner) {
            mark_kept(test_read(new->partner), new);
            mark_kept(new, new->partner);
        }
    }
    return &changes;
}
