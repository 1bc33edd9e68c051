/* Whether a tree is still the same: for the cache of results, for the verdict, and for --apply. */
#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/layers/layer.h"
#include "front/sandbox/inspect.h"
#include "front/subject/generated.h"
#include "front/subject/subject.h"

#include "front/subject/states.h"
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Content survives a fresh checkout or a `touch`, and stamps do not; but stamps are free. */
#define CONTENT_BUDGET (48 * MIB)
#define COST_OF_OPENING (12 * KIB)
#define LARGEST_BY_CONTENT (4 * MIB)

static bool is_patched(const struct subject *subject, const char *path)
{
    return listing_find(subject->base, path) != listing_find(subject->patched, path);
}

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
        if (!cache || (subject && is_patched(subject, path)))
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

/* Each file is read once, however many trees hold it. */
static const char *remembered_state(const struct tree_entry *entry)
{
    static struct map known;
    const char *key = text_format("%p", (const void *)entry);
    if (!map_get(&known, key))
        map_put(&known, key, entry_state(entry));
    return map_get(&known, key);
}

struct tree_states tree_states(const struct tree_listing *listing, const char *workspace)
{
    struct tree_listing tree = without_caches(listing, NULL);
    struct tree_states states = {0};
    uint64_t budget = CONTENT_BUDGET;
    const char *installed = NULL;
    list_each(item, &tree) {
        const struct tree_entry *entry = *item;
        if (!installed || !path_within(entry->path, installed))
            installed = is_installed_directory(&tree, entry) ? entry->path : NULL;
        /* A layer of ours is written anew for each run, so its stamps say nothing. */
        bool by_content = entry_is_leaf(entry) && (!text_equal(entry->root, workspace) ||
                                                   (!installed && affordable(entry, &budget)));
        const char *text = entry_is_directory(entry) ? STATE_DIRECTORY
                           : by_content              ? remembered_state(entry)
                                                     : NULL;
        text = text
                   ?: text_format("%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64, entry->stamp.size,
                                  entry->stamp.inode, entry->stamp.modified_ns,
                                  entry->stamp.changed_ns);
        list_push(&states, (struct tree_state){entry, text,
                                               installed && text_equal(entry->root, workspace)});
    }
    return states;
}

bool subject_base_fingerprint(const struct subject *subject, const char **fingerprint,
                              struct error *err)
{
    static const struct tree_listing *last_base;
    static const char *last;
    if (!subject->base)
        return fail(err, "the base has not been listed");
    if (subject->base != last_base) {
        struct tree_states states = tree_states(subject->base, subject->workspace);
        struct digest digest;
        digest_start(&digest);
        list_each(state, &states) {
            digest_add_text(&digest, state->entry->path);
            digest_add_text(&digest, state->text);
        }
        last = digest_finish(&digest);
        last_base = subject->base;
    }
    *fingerprint = last;
    return true;
}

/* The files that are not as they were listed. A directory counts only by what it holds. */
static bool find_moved(const struct subject *subject, struct differences *moved, struct error *err)
{
    struct tree_listing now;
    if (!listing_read(subject->workspace, false, &now, err))
        return false;
    struct tree_listing before = without_caches(subject->listing, subject);
    struct tree_listing after = without_caches(&now, subject);
    struct differences pairs = listing_touched(&before, &after);
    *moved = (struct differences){0};
    for (size_t i = 0; i < pairs.count; i++)
        if (entry_is_leaf(pairs.items[i].before) || entry_is_leaf(pairs.items[i].after) ||
            is_patched(subject, pairs.items[i].path))
            list_push(moved, pairs.items[i]);
    return true;
}

static bool describe(const struct difference *pair, struct error *err)
{
    return fail(err, "%s %s while the tests ran", pair->path,
                !pair->before ? "appeared"
                : pair->after ? "changed"
                              : "was removed");
}

bool subject_still_current(const struct subject *subject, struct error *err)
{
    struct differences moved;
    return find_moved(subject, &moved, err) && (!moved.count || describe(moved.items, err));
}

static bool is_own_output(const struct subject *subject, const char *path)
{
    SCOPED_FD file = open(path_join(subject->workspace, path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    SCOPED_FD named = subject->own_output ? open(subject->own_output, O_PATH | O_CLOEXEC) : -1;
    return same_file(file, named) || same_file(file, STDOUT_FILENO) ||
           same_file(file, STDERR_FILENO);
}

static bool is_growing_log(const struct difference *pair)
{
    return pair->before && pair->after && pair->before->stamp.inode == pair->after->stamp.inode &&
           pair->before->stamp.size < pair->after->stamp.size &&
           (text_ends(pair->path, ".log") || text_equal(path_base(pair->path), "nohup.out"));
}

/* pnpm and uv install by hard links, so an install elsewhere touches these files too. */
static bool is_only_relinked(const struct difference *pair)
{
    const struct tree_entry *a = pair->before, *b = pair->after;
    return a && b && a->mode == b->mode && a->stamp.inode == b->stamp.inode &&
           a->stamp.size == b->stamp.size && a->stamp.modified_ns == b->stamp.modified_ns;
}

/* If git cannot say, nothing is ignored. */
static struct map ask_ignored(struct sandbox *sandbox, const struct subject *subject,
                              const struct differences *moved)
{
    struct ignored_request request = {.git = git_settings_of(subject)};
    list_each(difference, moved)
        strings_add(&request.paths, difference->path);
    struct ignored_reply reply;
    struct error unknown;
    bool answered = sandbox->backend &&
                    ask_inspector(sandbox, &(struct job){0}, ignored, &request, &reply, &unknown);
    return answered ? map_of(reply.ignored) : (struct map){0};
}

bool subject_undisturbed(struct sandbox *sandbox, struct subject *subject, struct error *err)
{
    struct differences moved;
    if (!find_moved(subject, &moved, err))
        return false;
    if (!moved.count)
        return true;
    struct map ignored = ask_ignored(sandbox, subject, &moved);
    struct map frozen = map_of(sandbox->frozen), hidden = map_of(sandbox->hide);
    for (size_t i = 0; i < moved.count; i++) {
        const struct difference *pair = &moved.items[i];
        bool is_ignored = map_get(&ignored, pair->path), patched = is_patched(subject, pair->path);
        bool harmless =
            is_ignored && (!pair->before || subject->tested_as_copy || is_growing_log(pair) ||
                           is_only_relinked(pair) || map_get(&frozen, pair->path));
        if (!patched &&
            (harmless || map_get(&hidden, pair->path) || is_own_output(subject, pair->path)))
            continue;
        if (is_ignored && !patched)
            strings_add(&subject->restless, pair->path);
        if (!subject->disturbed)
            describe(pair, err);
        subject->disturbed = true;
    }
    return !subject->disturbed;
}
