/* Where a base stands in the repository's history. Only a commit's map or build seeds another
 * base's, and only a descendant's, so that a tree that was tried and thrown away leaves nothing
 * behind. */
#pragma once

#include "front/gate/gate.h"

struct lineage {
    const char *commit; /* NULL unless the base is just that commit */
    bool descends;
    struct strings ancestors; /* the nearest, with the commit that it stands on first */
};

/* `ancestor` may be NULL. */
bool lineage_of_base(struct gate *gate, const char *ancestor, struct lineage *lineage,
                     struct error *err);
