/* What each file of a tree is, in a text that changes when the file does. */
#pragma once

#include "common/listing.h"

struct tree_states {
    struct tree_state {
        const struct tree_entry *entry;
        const char *text; /* by content where that is cheap, and else by its stamp */
        bool installed;   /* it lies among the workspace's own installed dependencies */
    } * items;
    size_t count;
};

/* Leaves out the caches of tools. */
struct tree_states tree_states(const struct tree_listing *listing, const char *workspace);
