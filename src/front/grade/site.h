/* What a task's jobs share on disk. The first job that needs a part makes it, and the others wait.
 */
#pragma once

#include "front/grade/environment.h"

struct site {
    const char *directory; /* the task's own, which need not exist */
    const char *objects;   /* of the git repository that has the task's commit */
    const struct task *task;
    const struct environment *environment;
    struct sandbox_options options; /* site_prepare adds the build's outputs */

    /* Set by site_prepare. */
    const char *tree;          /* the base commit, checked out */
    const char *hidden;        /* the test patch, as a layer */
    struct strings test_files; /* those to run */
};

/* The value is made once. */
typedef cJSON *site_maker(void *context);
bool site_once(const struct site *site, const char *name, site_maker *make, void *context,
               cJSON **value, struct error *err);
/* NULL unless it has been made. */
cJSON *site_peek(const struct site *site, const char *name);

/* Checks out and builds the base, and applies the test patch. */
bool site_prepare(struct site *site, struct error *err);
