/* How to run a suite once. The current directory is the tree that will run. */
#pragma once

#include "common/protocol/suite_run.h"

/* A built-in script that runs the rest of its arguments. */
struct wrapping {
    const char *source, *argument;
};

struct plan {
    /* Given. Paths of the project are relative to the workspace, not to `directory`. */
    const struct plan_request *request;
    const struct suite_description *suite;
    const char *directory; /* where the command starts */
    const char *support;   /* a directory for the adapter's scripts, read-only in the run */

    /* To fill in. */
    struct strings argv, env;
    bool planted; /* the planted test will be collected */
    struct build_outputs outputs;
    struct wrapping around_steps; /* optional */

    const char *layer;
    struct strings planted_files, deleted;
};

/* Copies a file that is built in (by its path in the source tree) to the support directory, and
 * gives its path there. */
bool plan_add_script(struct plan *plan, const char *source, const char **path, struct error *err);
bool plan_add_support(struct plan *plan, const char *name, const char *text, const char **path,
                      struct error *err);
/* Adds a file to the tree, or takes a file or directory out of it, for this run alone. */
bool plan_plant(struct plan *plan, const char *path, const char *text, struct error *err);
void plan_delete(struct plan *plan, const char *path);
/* Adds a directory to the outputs, for a tool's cache that usually lies outside the project. Gives
 * its path from where the command starts, or NULL if the run keeps nothing. */
const char *plan_add_cache(struct plan *plan);
