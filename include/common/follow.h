/* Following symlinks on one side of the workspace's border only. The repository's are read in a
 * sandbox, and the operator's on the host. */
#pragma once

#include "common/text.h"

enum side { INSIDE, OUTSIDE };

/* Where the path, absolute or relative to `top`, leads when the links on the other side of `top`
 * are taken for plain names. NULL for a loop. */
const char *follow_links(const char *top, const char *path, enum side side);
/* Follows every symlink of an absolute path, and adds the place of each to `links`. */
const char *trace_links(const char *path, struct strings *links);
