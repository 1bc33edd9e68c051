/* The private copy that a local job works in. */
#pragma once

#include "front/sandbox/backend.h"

/* It lies at the workspace's own path below `root`, so relative links to git directories hold. */
struct local_tree {
    const char *workspace, *scratch, *root, *top;
    struct map adopted; /* files of earlier jobs that now name this copy */
};

bool local_tree_build(const struct sandbox *sandbox, const struct launch *launch, const char *root,
                      struct local_tree *tree, struct error *err);
/* The text with each mention of the workspace, or of another copy, turned into one of this copy. */
const char *local_relocate(const struct local_tree *tree, const char *text);
/* The same, in place, for the files that earlier jobs left at or below this path. */
void local_adopt(struct local_tree *tree, const char *path);
