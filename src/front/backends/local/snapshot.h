/* What a job changed in its copy. */
#pragma once

#include "common/map.h"
#include "common/text.h"

struct snapshot {
    struct map entries; /* of struct stat, by relative path */
    struct strings paths;
};

/* Returns once any further change would show in a file's times. */
bool snapshot_take(const char *top, struct snapshot *snapshot, struct error *err);
/* Writes what has changed since as a layer. */
bool snapshot_save_changes(const char *top, const struct snapshot *before, const char *layer,
                           struct error *err);
