/* How to run a suite once. The current directory is the tree that will run. */
#pragma once

#include "common/json.h"

struct plan {
    /* Given. Paths of the project are relative to the workspace, not to `directory`. */
    const cJSON *request, *suite;
    const char *directory;  /* where the command starts */
    const char *executable; /* the suite's tool, as the command should name it */
    const char *support;    /* a directory for the adapter's scripts, read-only in the run */
    const char *reports;    /* the one place that the run can leave files for read_results */
    const char *canary; /* letters to build the planted test's name from; NULL for no such test */
    struct strings canary_imports; /* the changed source files */
    struct strings only;           /* if any: run these tests, and as few others as possible */
    struct strings files;          /* if any: run only the tests in these files */
    struct strings coverage;       /* measure these files, and no others */
    struct strings kept_signals;   /* test-only variables that the base's own code reads */
    bool per_test;                 /* say which tests execute each line */
    bool fail_fast;                /* one failure is answer enough */

    /* To fill in. */
    struct strings argv, env;
    bool planted; /* the canary will be collected */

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
