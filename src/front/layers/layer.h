/* Layers: reading what they do to a tree, and writing the one that leads from a tree to another. */
#pragma once

#include "common/listing.h"

/* The tree as overlayfs would show it under the layer. */
const struct tree_listing *layer_stack(const struct tree_listing *tree,
                                       const struct tree_listing *layer);
/* The paths whose type, content or executable bit really differs. */
struct differences tree_differences(const struct tree_listing *before,
                                    const struct tree_listing *after);
/* Fills an empty directory with plain files, symlinks and whiteouts: no xattr or special mode bit
 * comes along. */
bool layer_write(const char *layer, const struct differences *differences, struct error *err);
/* Makes `layer` delete `path` from whatever lies below it. */
bool layer_delete(const char *layer, const char *path, struct error *err);

/* A text that is equal for two paths if their type, content and executable bit are. NULL, with
 * errno set, if the path cannot be read. */
const char *content_state(int root_fd, const char *path);
const char *entry_state(const struct tree_entry *entry);
#define STATE_ABSENT "absent"
#define STATE_DIRECTORY "directory"
/* Copies a file or a symlink to a new `name` in `directory`. */
bool copy_leaf(int root_fd, const char *path, int directory, const char *name, mode_t mode);
