/* What an overlay does, done with a private copy. */
#pragma once

#include "common/listing.h"
#include "common/map.h"

/* Stacks the file or directory `from` on `to`, honouring whiteouts and opaque directories. `hidden`
 * paths, relative to `from`, are left out. */
bool copy_stack(const char *from, const char *to, const struct map *hidden, struct error *err);
/* Copies a directory, but for what we may not read. */
bool copy_readable(const char *from, const char *to, struct error *err);
/* Returns once any further change would show in a file's times. */
bool copy_list(const char *top, struct tree_listing *listing, struct error *err);
/* Writes what has changed since as a layer. */
bool copy_save_changes(const char *top, const struct tree_listing *before, const char *layer,
                       struct error *err);
