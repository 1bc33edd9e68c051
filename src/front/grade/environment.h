/* Where a task's tests run, and by which commands. */
#pragma once

#include "front/grade/task.h"
#include "front/suites/project.h"

struct environment {
    const char *prefix, *rootfs; /* with both, the prefix lies in the root file system */
    const char *installed;       /* the project as that has it, on the host; or NULL */
    struct strings env;
    const char *build, *test, *full;
    bool rebuilds;
};

bool environments_load(const char *path, cJSON **environments, struct error *err);
/* The task's, or NULL. `environments` may be NULL. */
cJSON *environment_entry(const cJSON *environments, const struct task *task);
/* Adds it to the options and to this process's PATH. `entry` may be NULL. */
bool environment_enter(const cJSON *entry, const struct task *task, struct environment *environment,
                       struct sandbox_options *options, struct error *err);
/* What a job needs to start these programs. */
bool environment_expose(struct sandbox *sandbox, const struct environment *environment,
                        const struct strings *words, struct exposure *exposure, struct error *err);
/* In place of tree_prepare, for one with a prefix: nothing is installed, and nothing stands in. */
bool environment_prepare(struct sandbox *sandbox, const struct environment *environment,
                         const struct project *project, struct tree *tree, struct error *err);
/* The command for these test files, or with NULL for the whole suite. */
const char *environment_command(const struct environment *environment, const struct strings *files);
