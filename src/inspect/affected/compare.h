/* The parts in which two versions of a file differ. */
#pragma once

#include "inspect/affected/map.h"

struct part_change {
    const struct mapped_file *file; /* the version that has `part` */
    const struct part *part;
    bool comes_or_goes; /* the other version has no such part */
};

struct part_changes {
    struct part_change *items;
    size_t count;
};

/* Either version may be NULL. An edited or moved part comes once for each. */
struct part_changes compare_parts(const struct mapped_file *before,
                                  const struct mapped_file *after);
