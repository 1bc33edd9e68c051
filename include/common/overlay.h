/* The format of a layer, which is overlayfs's with `userxattr`. A whiteout deletes what lies below
 * it, and nothing shows through an opaque directory. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define OPAQUE_ATTRIBUTE "user.overlay.opaque"

static inline bool is_whiteout(const struct stat *status)
{
    return S_ISCHR(status->st_mode) && status->st_rdev == 0;
}

static inline bool make_whiteout(int parent, const char *name)
{
    return mknodat(parent, name, S_IFCHR | 0600, 0) == 0;
}

static inline bool is_opaque(int directory)
{
    char value = 0;
    return fgetxattr(directory, OPAQUE_ATTRIBUTE, &value, 1) == 1 && value == 'y';
}

static inline bool make_opaque(int directory)
{
    return fsetxattr(directory, OPAQUE_ATTRIBUTE, "y", 1, 0) == 0;
}
