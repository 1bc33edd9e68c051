/* Where a proposed test belongs, and which suite runs it. The current directory is the base. */
#pragma once

#include "common/protocol/prove.h"
#include "inspect/project/changes.h"

enum test_language { TESTS_UNSUPPORTED, TESTS_PYTHON, TESTS_JAVASCRIPT, TESTS_GO };

/* The patched tree, as a home for proposals. */
struct venue {
    struct change_set changes;
    struct strings files;
    struct strings targets;               /* the code that the tests are about */
    struct suite_description_list suites; /* the project's, then the added ones */
};

bool venue_load(const struct venue_request *request, struct venue *venue, struct error *err);

enum test_language test_language_of(const char *path);
bool holds_tests(const char *path, const char *text);
/* "" if the text has no package clause. */
const char *go_package_of(const char *text);

/* The project's test that is the best model for one about `target`, or NULL. */
const char *nearest_test(const struct venue *venue, const char *target);
/* The directory for a file that came with a bare name. */
const char *choose_directory(const struct venue *venue, const char *name, const char *text);
/* The index of the suite for a test in `directory`, which is added if the project has none that
 * could run `text` (may be NULL). -1 if there can be none. */
int choose_suite(struct venue *venue, enum test_language language, const char *directory,
                 const char *text);
/* A path that the suite collects, and that is free or, if `may_replace`, holds only tests. */
const char *choose_path(const struct venue *venue, const struct suite_description *suite,
                        const char *wanted, bool may_replace);
/* Whether the base or the patched tree has anything there. */
bool venue_has(const struct venue *venue, const char *path);
