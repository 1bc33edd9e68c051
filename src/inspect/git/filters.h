/* Files that git stores in another form than the working tree has. No filter ever runs: what Git
 * LFS does is done here, and a file under any other filter cannot be converted. */
#pragma once

#include "common/map.h"
#include "inspect/git/git.h"

enum conversion {
    CONVERSION_NONE,
    CONVERSION_BUILT_IN, /* `ident` or `working-tree-encoding` */
    CONVERSION_LFS,
    CONVERSION_FOREIGN,
};

/* One for each path, by the attributes that the working tree has now. */
bool conversions_of(const struct git *git, const struct strings *paths,
                    enum conversion **conversions, struct error *err);

/* The file's text if it is an LFS pointer, or NULL. */
const char *lfs_pointer_in(const char *path);
/* The pointer that stands for the file's content, or NULL if it is no readable, plain file. */
const char *lfs_pointer_for(const char *path);
/* Replaces a pointer with its object from the repository's store. Other files stay as they are. */
bool lfs_fill(const char *path, struct error *err);
