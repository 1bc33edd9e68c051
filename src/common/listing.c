#include "common/listing.h"

#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The walk holds a descriptor for each level. */
#define DEEPEST 400

struct walk {
    const char *root;
    bool is_layer;
    struct tree_listing *listing;
    path_filter *skips;
    const void *context;
};

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static struct tree_entry *add_entry(const struct walk *walk, const char *path,
                                    const struct stat *status)
{
    struct tree_entry *entry = arena_new(struct tree_entry, 1);
    *entry = (struct tree_entry){
        .root = walk->root,
        .path = path,
        .mode = status->st_mode,
        .whiteout = walk->is_layer && is_whiteout(status),
        .stamp = {(uint64_t)status->st_size, status->st_ino, nanoseconds(status->st_mtim),
                  nanoseconds(status->st_ctim)},
    };
    list_push(walk->listing, entry);
    return entry;
}

/* What vanishes under us is left out, and a job cannot list what we cannot. */
static bool can_skip(const struct walk *walk)
{
    return !walk->is_layer && (errno == ENOENT || errno == EACCES);
}

static bool read_directory(const struct walk *walk, int directory, const char *path, int depth,
                           struct error *err)
{
    if (depth > DEEPEST)
        return fail(err, "%s is more than %d directories deep", text_shorten(path, 80), DEEPEST);
    struct strings names;
    if (!directory_names(directory, ".", &names, err))
        return (depth > 0 && can_skip(walk)) || fail_context(err, "in %s/%s", walk->root, path);
    strings_each(name, &names) {
        const char *child = path_join(path, name);
        struct stat status;
        if (walk->skips && walk->skips(walk->context, child))
            continue;
        if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
            if (can_skip(walk))
                continue;
            return fail_errno(err, "cannot examine %s/%s", walk->root, child);
        }
        struct tree_entry *entry = add_entry(walk, child, &status);
        if (!S_ISDIR(status.st_mode) || (!walk->is_layer && text_equal(name, ".git")))
            continue;
        SCOPED_FD inner = openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (inner < 0 && can_skip(walk))
            continue;
        if (inner < 0)
            return fail_errno(err, "cannot list %s/%s", walk->root, child);
        entry->opaque = walk->is_layer && is_opaque(inner);
        if (!read_directory(walk, inner, child, depth + 1, err))
            return false;
    }
    return true;
}

static bool read_tree(const struct walk *walk, struct error *err)
{
    *walk->listing = (struct tree_listing){0};
    SCOPED_FD top = open(walk->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return fail_errno(err, "cannot list %s", walk->root);
    return read_directory(walk, top, "", 0, err);
}

bool listing_read(const char *root, bool is_layer, struct tree_listing *listing, struct error *err)
{
    return read_tree(&(struct walk){root, is_layer, listing, NULL, NULL}, err);
}

bool listing_read_except(const char *root, path_filter *skips, const void *context,
                         struct tree_listing *listing, struct error *err)
{
    return read_tree(&(struct walk){root, false, listing, skips, context}, err);
}

/* As strcmp, with the slash ahead of every other byte. */
static int compare_paths(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    int left = *a == '/' ? 1 : 2 * (unsigned char)*a, right = *b == '/' ? 1 : 2 * (unsigned char)*b;
    return left - right;
}

const struct tree_entry *listing_find(const struct tree_listing *listing, const char *path)
{
    for (size_t low = 0, high = listing->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_paths(path, listing->items[middle]->path);
        if (order == 0)
            return listing->items[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

struct differences listing_pair(const struct tree_listing *before, const struct tree_listing *after)
{
    struct differences pairs = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        int order = i == before->count ? 1 : -1;
        if (i < before->count && j < after->count)
            order = compare_paths(before->items[i]->path, after->items[j]->path);
        struct difference pair = {order <= 0 ? before->items[i]->path : after->items[j]->path,
                                  order <= 0 ? before->items[i] : NULL,
                                  order >= 0 ? after->items[j] : NULL};
        i += order <= 0;
        j += order >= 0;
        if (pair.before != pair.after)
            list_push(&pairs, pair);
    }
    return pairs;
}

struct differences listing_touched(const struct tree_listing *before,
                                   const struct tree_listing *after)
{
    struct differences pairs = listing_pair(before, after), touched = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        const struct tree_entry *a = pairs.items[i].before, *b = pairs.items[i].after;
        if (!a || !b || a->mode != b->mode ||
            (!S_ISDIR(a->mode) && memcmp(&a->stamp, &b->stamp, sizeof a->stamp) != 0))
            list_push(&touched, pairs.items[i]);
    }
    return touched;
}

bool entry_is_directory(const struct tree_entry *entry)
{
    return entry && S_ISDIR(entry->mode);
}

bool entry_is_leaf(const struct tree_entry *entry)
{
    return entry && !S_ISDIR(entry->mode);
}
