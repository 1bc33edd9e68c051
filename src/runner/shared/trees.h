/* The host's directories and files, on their way into the sandbox as detached mounts. Root opens
 * them before the sandbox exists, while it can still reach them; anyone else can only do so inside.
 */
#pragma once

#include "runner/plan/plan.h"

struct tree_mounts {
    int *fds;   /* one for each of the plan's trees */
    int disk;   /* holds the upper layer where tmpfs cannot; or -1 */
    int copies; /* holds, under their names, the trees that root had to copy; or -1 */
};

/* Short, so that no path of the host's has to survive overlayfs's option syntax. */
const char *tree_name(size_t index);
/* `disk` may be NULL. */
bool trees_open(const struct plan *plan, const char *disk, struct tree_mounts *mounts,
                struct error *err);
/* For root: makes the files of each tree's owner look like the sandbox's. */
bool trees_map(const struct plan *plan, pid_t init, struct tree_mounts *mounts, struct error *err);
void trees_close(const struct plan *plan, struct tree_mounts *mounts);
/* Words the failure of a tree_copy. Always false. */
bool explain_copy_failure(const struct tree *tree, struct error *err);
