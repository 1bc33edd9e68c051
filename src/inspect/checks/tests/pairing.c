/* Works out which test of the base became which test of the patched tree. */
#include "inspect/checks/pool.h"
#include "inspect/checks/tests/tests.h"

#include <string.h>

#define EFFORT 500000
/* How alike two bodies must be for one test, under its old name and under another. */
#define ALIKE_WHEN_MOVED 0.4
#define ALIKE_WHEN_RENAMED 0.75

enum clue { PLACE = 1, NAME = 2, BODY = 4 };

static const char *key_of(const struct test *test, unsigned clues)
{
    return text_format("%d\n%s\n%s\n%s\n%s", test->is_helper, clues & PLACE ? test->path : "",
                       clues & PLACE ? test->group : "", clues & NAME ? test->name : "",
                       clues & BODY ? test->body : "");
}

static void pair(struct test *old, struct test *new, bool renamed)
{
    old->partner = new;
    new->partner = old;
    old->renamed = new->renamed = renamed;
}

static void pair_by(struct test_changes *changes, unsigned clues)
{
    SCOPED_SCRATCH;
    struct pool waiting = {0};
    for (size_t i = 0; i < changes->before.count; i++)
        if (!changes->before.items[i]->partner)
            pool_put(&waiting, key_of(changes->before.items[i], clues), changes->before.items[i]);
    for (size_t i = 0; i < changes->after.count; i++) {
        struct test *new = changes->after.items[i];
        struct test *old = new->partner ? NULL : pool_take(&waiting, key_of(new, clues));
        if (old)
            pair(old, new, !(clues & PLACE));
    }
}

static void pair_by_likeness(struct test_changes *changes, bool same_name)
{
    SCOPED_SCRATCH;
    struct map by_name = {0};
    for (size_t i = 0; i < changes->after.count; i++) {
        struct test *new = changes->after.items[i];
        struct tests *arrivals =
            map_get(&by_name, same_name ? new->name : "") ?: arena_new(struct tests, 1);
        map_put(&by_name, same_name ? new->name : "", arrivals);
        if (!new->partner && !new->is_helper)
            list_push(arrivals, new);
    }
    for (size_t i = 0; i < changes->before.count; i++) {
        struct test *old = changes->before.items[i], *best = NULL;
        const struct tests *arrivals = map_get(&by_name, same_name ? old->name : "");
        if (old->partner || old->is_helper || !arrivals)
            continue;
        double most = same_name ? ALIKE_WHEN_MOVED : ALIKE_WHEN_RENAMED;
        for (size_t j = 0; j < arrivals->count && changes->effort > 0; j++) {
            struct test *new = arrivals->items[j];
            if (new->partner)
                continue;
            changes->effort--;
            double likeness = terms_similarity(&old->terms, &new->terms);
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
    SCOPED_SCRATCH;
    struct pool waiting = {0};
    for (size_t i = 0; i < old->assertions.count; i++)
        pool_put(&waiting, old->assertions.items[i].shape, &old->assertions.items[i]);
    for (size_t i = 0; i < new->assertions.count; i++) {
        struct assertion *same = pool_take(&waiting, new->assertions.items[i].shape);
        if (same)
            same->kept = new->assertions.items[i].kept = true;
    }
}

static bool is_edited(struct test *new)
{
    struct test *old = new->partner;
    /* A table elsewhere in the file may feed it. */
    return !old || !text_equal(old->text, new->text) ||
           ((new->is_parametrised || strstr(new->body, "for")) &&
            !terms_within(&test_read(new)->reach, TERM_ANY, &test_read(old)->reach));
}

/* Adds a copy that outlasts its file's outline. */
static void keep(struct tests *kept, struct test *original)
{
    struct test *test = lasting_copy(test_read(original), sizeof *original);
    struct assertions *all = &test->assertions;
    test->partner = NULL;
    test->name = lasting_text(test->name);
    test->group = lasting_text(test->group);
    test->text = lasting_text(test->text);
    test->body = lasting_text(test->body);
    terms_keep(&test->terms);
    terms_keep(&test->reach);
    terms_keep(&test->messages);
    all->items = lasting_copy(all->items, all->count * sizeof *all->items);
    for (size_t i = 0; i < all->count; i++) {
        all->items[i].quote = lasting_text(all->items[i].quote);
        all->items[i].shape = lasting_text(all->items[i].shape);
        all->items[i].subject = lasting_text(all->items[i].subject);
        terms_keep(&all->items[i].terms);
    }
    SCOPED_LASTING;
    list_push(kept, test);
}

static struct test_changes whole = {.effort = EFFORT};

void test_changes_read(struct reviewed_file *item, struct outline *before, struct outline *after)
{
    const struct test_style *style = item->language ? item->language->tests : NULL;
    if (!style || !(role_is_testing(item->file->role) || style->in_product) ||
        (item->file->after.exists && !after))
        return;
    SCOPED_SCRATCH;
    struct test_changes own = {.before = tests_find(item->file->path, before),
                               .after = tests_find(item->file->path, after)};
    pair_by(&own, PLACE | NAME | BODY);
    for (size_t i = 0; i < own.before.count; i++)
        if (!own.before.items[i]->partner || is_edited(own.before.items[i]->partner))
            keep(&whole.before, own.before.items[i]);
    for (size_t i = 0; i < own.after.count; i++)
        if (is_edited(own.after.items[i]))
            keep(&whole.after, own.after.items[i]);
}

struct test_changes *test_changes(void)
{
    static bool is_paired;
    if (is_paired)
        return &whole;
    is_paired = true;
    pair_by(&whole, PLACE | NAME | BODY);
    pair_by(&whole, NAME | BODY);
    pair_by(&whole, PLACE | NAME);
    pair_by_likeness(&whole, true);
    pair_by(&whole, BODY);
    pair_by_likeness(&whole, false);
    for (size_t i = 0; i < whole.after.count; i++) {
        struct test *new = whole.after.items[i];
        if (is_edited(new))
            list_push(&whole.edited, new);
        if (new->partner)
            mark_kept(new->partner, new);
    }
    return &whole;
}
