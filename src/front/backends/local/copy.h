/* What an overlay does, done with a private copy. */
#pragma once

#include "common/text.h"

#include <sys/stat.h>

/* Stacks the file or directory `from` on `to`, honouring whiteouts and opaque directories. `hidden`
 * paths, relative to `from`, are left out. */
bool copy_stack(const char *from, const char *to, const struct strings *hidden, struct error *err);
/* Anything but a file or a symlink, and so a whiteout, becomes nothing. */
bool copy_one(const char *from, const char *to, const struct stat *status, struct error *err);
