/* The private copy that a local job works in. */
#pragma once

#include "front/sandbox/backend.h"

/* It lies at the workspace's own path below `root`, so relative links to git directories hold. */
struct local_tree {
    const char *workspace, *root, *top;
};

bool local_tree_build(const struct sandbox *sandbox, const struct launch *launch, const char *root,
                      struct local_tree *tree, struct error *err);
/* The text with each mention of the workspace turned into one of the copy. */
const char *local_relocate(const struct local_tree *tree, const char *text);
