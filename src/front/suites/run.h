/* One run of one suite: planned in a sandbox, run in a second, and read in a third. */
#pragma once

#include "front/builds/build.h"
#include "front/suites/outcome.h"
#include "front/suites/project.h"

struct suite_run {
    struct tree tree;
    size_t suite;
    bool plants_test;
    struct plan_request plan; /* the caller's choices; planning adds the suite and the paths */
    uint64_t timeout_ms;

    const char *keep_changes; /* an empty directory; NULL after a run whose changes are no use */

    struct build_use build; /* its `outputs` are NULL if the run has no part in builds */
    const char *planted_layer;
    struct strings deleted; /* from the tree, by that layer */
    struct job job;
    uint64_t started_ms;
    struct outcome outcome;
};

/* A plain run of the whole suite, to which the caller adds its choices. */
struct suite_run *suite_run_new(const struct tree *tree, size_t suite);
/* Fills in `job`, and starts nothing. */
bool suite_run_plan(struct sandbox *sandbox, struct suite_run *run, struct error *err);
/* The two halves of that, for a caller that chooses the build once it knows what is built. */
bool suite_run_draft(struct sandbox *sandbox, struct suite_run *run, struct error *err);
bool suite_run_add_build(struct sandbox *sandbox, struct suite_run *run, struct error *err);
/* Starts one that is planned. */
bool suite_run_launch(struct sandbox *sandbox, struct suite_run *run, struct error *err);
/* Runs overlap between these two calls, unless they share something outside their sandboxes. */
bool suite_run_start(struct sandbox *sandbox, struct suite_run *run, struct error *err);
bool suite_run_finish(struct sandbox *sandbox, struct suite_run *run, struct error *err);
/* Both, for any number of runs, with as many at once as there are processors. */
bool suite_run_all(struct sandbox *sandbox, struct suite_run *runs, size_t count,
                   struct error *err);

/* A directory that the inspector wrote to `out`. A link in its place would have the runner show
 * whatever it points to. */
bool planned_directory(const char *out, const char *name, const char **path, struct error *err);
