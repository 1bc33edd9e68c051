/* The tests in a patch's files, their assertions, and which old test became which new one. */
#pragma once

#include "common/map.h"
#include "inspect/checks/review.h"
#include "inspect/checks/tests/terms.h"

enum strength {
    STRENGTH_UNKNOWN, /* a helper's, or a matcher's that we do not know */
    STRENGTH_TRUTH,   /* against true, null or an empty value, where exact and loose are alike */
    STRENGTH_LOOSE,
    STRENGTH_EXACT,
    STRENGTH_ANY_ERROR,
    STRENGTH_NAMED_ERROR,
};

struct assertion {
    TSNode node;
    enum strength strength;
    const char *shape;
    const char *subject; /* the shape of what an exact comparison looks at, or NULL */
    struct terms terms;  /* without the words of the assertion library */
    bool is_helper;      /* a call that may stand for any number of assertions */
    bool kept;           /* the test's other version has it too */
};

struct assertions {
    struct assertion *items;
    size_t count;
};

struct test_file {
    const char *path;
    const struct syntax *syntax;
    struct map definitions; /* from names to the TSNode of a table, fixture or helper */
};

/* A test, or a helper function beside the tests. */
struct test {
    const struct test_file *file;
    const char *name;
    const char *group; /* its classes or suites */
    TSNode node, body;
    TSNode context; /* with the decorators, or the loop, that feed it */
    bool is_helper, is_parametrised;
    struct test *partner; /* its version on the other side of the patch */
    bool renamed;         /* the partner has another name or place */
    /* Read on demand. */
    bool is_read;
    struct assertions assertions;
    struct terms terms, reach; /* of its body; and of its context and what that names */
};

struct tests {
    struct test **items;
    size_t count;
};

/* Appends those of the file. */
void tests_find(struct tests *tests, const char *path, const struct syntax *syntax);
/* The call's title if it declares a test, or else NULL. */
const char *test_title(const struct syntax *syntax, TSNode call);
/* Fills the members that are read on demand. */
struct test *test_read(struct test *test);
/* Those that can fail: not the constant ones, the unreachable or the swallowed. */
struct assertions assertions_in(const struct test_file *file, TSNode body);

struct test_changes {
    struct tests before, after;
    struct tests edited; /* of `after`: new, or different in any way */
    size_t effort;       /* comparisons left, so that a huge patch stays linear */
};

/* Pairs the tests of the changed files. The result is computed once. */
struct test_changes *test_changes_of(const struct review *review);
/* The assertion of `heir` that checks, from a table or otherwise, what `lost` did; or NULL. */
const struct assertion *assertion_kept_by(const struct assertion *lost, const struct test *heir);

struct weakening {
    const struct assertion *lost;  /* NULL if the test is as strong as it was */
    const struct assertion *loose; /* what took its place, if anything did */
};

struct weakening weakening_of(struct test_changes *changes, struct test *old);
