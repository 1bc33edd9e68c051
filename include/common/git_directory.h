/* Where a checkout keeps its history. */
#pragma once

#include <stdbool.h>

/* Both are resolved. They are the same, but for a linked worktree. */
struct git_directory {
    const char *own, *common;
};

/* The resolved path that a small file in `directory` names: as the value of `key`, or with NULL as
 * its first line. NULL if there is none. */
const char *git_path_in(const char *directory, const char *name, const char *key);
/* The directories that go with the git directory `own`. */
struct git_directory git_directory_at(const char *own);
/* By the .git in `top`. The repository chooses where that leads, so ask before showing it. */
bool git_directory_find(const char *top, struct git_directory *found);
