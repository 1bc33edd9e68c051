/* Where a proposed test belongs, and which suite runs it. The current directory is the base. */
#pragma once

#include "common/protocol/prove.h"
#include "inspect/project/changes.h"
#include "inspect/project/layout.h"

/* The patched tree, as a home for proposals. */
struct venue {
    struct change_set changes;
    struct strings files;
    struct strings targets;               /* the code that the tests are about */
    struct suite_description_list suites; /* the project's, then the added ones */
};

bool venue_load(const struct venue_request *request, struct venue *venue, struct error *err);

/* How a language's proposed tests are placed. A `text` may be NULL. */
struct placer {
    const char *extensions; /* a table of words */
    /* The name of a file like `name`, such as a.test.js, for the runner to collect. `serial` tells
     * it from a file that is in the way. */
    const char *(*collected_name)(const struct suite_description *suite, const char *name,
                                  const char *serial);
    bool (*can_run)(const struct suite_description *suite, const char *text);
    /* For a project with no tests of the kind, the usual runner's. */
    const char *(*usual_command)(const char *text);
    /* The rest may be left out. */
    const char *manifest; /* a suite runs only the tests whose nearest one is in its directory */
    /* Where a directory's files are compiled together: the package that the text is of, or is for.
     */
    const char *(*package_of)(const char *text);
    bool imports_siblings; /* outside a package, a test imports the modules beside it */
    /* Add to an entry of the reply: what a model should know, and what running a test there takes.
     */
    void (*describe_home)(const struct venue *venue, const struct suite_description *suite,
                          const char *path, const char *source, struct test_home *home);
    void (*describe_test)(const struct venue *venue, const char *path, const char *text,
                          struct placement *entry);
};

/* NULL if no such file can be a proposed test. */
const struct placer *placer_of(const char *path);
bool holds_tests(const char *path, const char *text);

/* The project's test that is the best model for one about `target`, or NULL. */
const char *nearest_test(const struct venue *venue, const char *target);
/* The directory for a file that came with a bare name. */
const char *choose_directory(const struct venue *venue, const char *name, const char *text);
/* The index of the suite for a test in `directory`, which is added if the project has none that
 * could run `text` (may be NULL). -1 if there can be none. */
int choose_suite(struct venue *venue, const struct placer *placer, const char *directory,
                 const char *text);
/* A path that the suite collects, and that is free or, if `may_replace`, holds only tests. */
const char *choose_path(const struct venue *venue, const struct suite_description *suite,
                        const char *wanted, bool may_replace);
/* Whether the base or the patched tree has anything there. */
bool venue_has(const struct venue *venue, const char *path);
