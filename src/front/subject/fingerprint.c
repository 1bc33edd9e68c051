/* Whether a tree is still the same: for the cache of results, and for --apply. */
#include "common/digest.h"
#include "common/path.h"
#include "front/subject/generated.h"
#include "front/subject/layer.h"
#include "front/subject/subject.h"

#include <string.h>
#include <sys/stat.h>

/* Content survives a fresh checkout or a `touch`, and stamps do not; but stamps are free. */
#define CONTENT_BUDGET (48 * MIB)
#define COST_OF_OPENING (12 * KIB)
#define LARGEST_BY_CONTENT (4 * MIB)

/* With a subject, what its patch changes stays in. */
static struct tree_listing without_caches(const struct tree_listing *tree,
                                          const struct subject *subject)
{
    struct tree_listing kept = {0};
    const char *cache = NULL;
    for (size_t i = 0; i < tree->count; i++) {
        const char *path = tree->items[i]->path;
        if (!cache || !path_within(path, cache))
            cache = is_tool_cache(path) ? path : NULL;
        if (!cache ||
            (subject && listing_find(subject->base, path) != listing_find(subject->patched, path)))
            list_push(&kept, tree->items[i]);
    }
    return kept;
}

static bool affordable(const struct tree_entry *entry, uint64_t *budget)
{
    uint64_t cost = entry->stamp.size + COST_OF_OPENING;
    if (entry->stamp.size > LARGEST_BY_CONTENT || cost > *budget)
        return false;
    *budget -= cost;
    return true;
}

bool subject_base_fingerprint(const struct subject *subject, const char **fingerprint,
                              struct error *err)
{
    if (!subject->base)
        return fail(err, "the base has not been listed");
    struct tree_listing tree = without_caches(subject->base, NULL);
    struct digest digest;
    digest_start(&digest);
    uint64_t budget = CONTENT_BUDGET;
    const char *installed = NULL;
    for (size_t i = 0; i < tree.count; i++) {
        const struct tree_entry *entry = tree.items[i];
        if (!installed || !path_within(entry->path, installed))
            installed = is_installed_directory(&tree, entry) ? entry->path : NULL;
        digest_add_text(&digest, entry->path);
        /* A layer of ours is written anew for each run, so its stamps say nothing. */
        bool by_content =
            entry_is_leaf(entry) && (strings_contain(&subject->base_layers, entry->root) ||
                                     (!installed && affordable(entry, &budget)));
        const char *state = by_content ? entry_state(entry) : NULL;
        if (state || entry_is_directory(entry))
            digest_add_text(&digest, state);
        else
            digest_add(&digest, &entry->stamp, sizeof entry->stamp);
    }
    *fingerprint = digest_finish(&digest);
    return true;
}

static bool same_stamp(const struct tree_entry *a, const struct tree_entry *b)
{
    return a && b && a->mode == b->mode &&
           (S_ISDIR(a->mode) || memcmp(&a->stamp, &b->stamp, sizeof a->stamp) == 0);
}

bool subject_still_current(const struct subject *subject, struct error *err)
{
    struct tree_listing now;
    if (!listing_read(subject->workspace, false, &now, err))
        return false;
    struct tree_listing before = without_caches(subject->listing, subject);
    struct tree_listing after = without_caches(&now, subject);
    struct differences pairs = listing_pair(&before, &after);
    for (size_t i = 0; i < pairs.count; i++) {
        const struct difference *pair = &pairs.items[i];
        if (!same_stamp(pair->before, pair->after))
            return fail(err, "%s %s while the tests ran", pair->path,
                        !pair->before ? "appeared"
                        : pair->after ? "changed"
                                      : "was removed");
    }
    return true;
}
