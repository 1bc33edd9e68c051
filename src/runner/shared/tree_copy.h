/* Copies and measures trees whose shape a sandbox chose. Neither follows a symlink. */
#pragma once

#include "common/error.h"

#include <stdint.h>

#define BYTES_PER_INODE 4096

struct tree_copy {
    uint64_t budget; /* bytes left; holes and each hard link count in full */
    bool as_layer;   /* keep whiteouts and opaque directories */
    bool skip_unreadable;
    unsigned owner; /* the copy's user and group; 0 for our own */
};

/* Copies the files, directories and symlinks below `name`, with their times and without setuid bits
 * or attributes, into the directory `to`. Fails with EDQUOT past the budget, or when it is too
 * deep. */
bool tree_copy(struct tree_copy *copy, int parent_fd, const char *name, const char *to,
               struct error *err);
/* The same for a directory or file, which becomes a new entry. */
bool tree_copy_as(struct tree_copy *copy, const char *path, int parent_fd, const char *name,
                  struct error *err);
/* The space in use below `name`, which may be changing. It stops counting once past `limit`. */
uint64_t tree_size(int parent_fd, const char *name, uint64_t limit);
/* The space in use on the whole file system that holds `path`. */
uint64_t space_taken(const char *path);
