/* Trees as the host knows them: from lstat alone, with no file parsed. */
#pragma once

#include "common/text.h"

#include <stdint.h>
#include <sys/types.h>

struct tree_entry {
    const char *root; /* the workspace or layer that holds it */
    const char *path;
    mode_t mode;
    bool whiteout, opaque; /* in a layer */
    struct {
        uint64_t size, inode, modified_ns, changed_ns;
    } stamp;
};

/* A directory comes right before all that it holds. Only in a layer is a .git entered. Listings
 * that derive from one another share the entries that they have in common. */
struct tree_listing {
    const struct tree_entry **items;
    size_t count;
};

/* One path in two trees. Either side may be NULL. */
struct difference {
    const char *path;
    const struct tree_entry *before, *after;
};

struct differences {
    struct difference *items; /* in the order of a listing */
    size_t count;
};

bool listing_read(const char *root, bool is_layer, struct tree_listing *listing, struct error *err);
typedef bool path_filter(const void *context, const char *path);
/* Of a workspace, without the paths that it `skips` and all below them. */
bool listing_read_except(const char *root, path_filter *skips, const void *context,
                         struct tree_listing *listing, struct error *err);
/* NULL if the path is absent. */
const struct tree_entry *listing_find(const struct tree_listing *listing, const char *path);
/* The paths for which the two do not share an entry. */
struct differences listing_pair(const struct tree_listing *before,
                                const struct tree_listing *after);
/* The paths that were made, removed or written to between two listings of one directory. */
struct differences listing_touched(const struct tree_listing *before,
                                   const struct tree_listing *after);

/* Each accepts NULL. */
bool entry_is_directory(const struct tree_entry *entry);
/* Anything but a directory. */
bool entry_is_leaf(const struct tree_entry *entry);
