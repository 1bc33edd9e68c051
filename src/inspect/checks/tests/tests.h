/* The tests in a patch's files, their assertions, and which old test became which new one. */
#pragma once

#include "common/map.h"
#include "inspect/checks/review.h"
#include "inspect/checks/tests/style.h"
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
    enum strength strength;
    unsigned line;
    const char *quote; /* short, and on one line */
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

/* A test, or a helper function beside the tests. */
struct test {
    const char *path;
    const struct test_style *style;
    const char *name;
    const char *group; /* its classes or suites */
    const char *text, *body;
    unsigned line;
    bool is_helper, is_parametrised;
    struct test *partner; /* its version on the other side of the patch */
    bool renamed;         /* the partner has another name or place */
    /* Filled by test_read. */
    bool is_read;
    struct assertions assertions;
    struct terms terms, reach; /* of its body; and of its context and what that names */
    struct terms messages;     /* of its assertions, where they assert by message */
    /* These last only as long as the file's outline. */
    struct sighting source;
    TSNode context; /* with the decorators, or the loop, that feed it */
    const struct outline *outline;
    const struct map *definitions; /* from names to the site of a table, fixture or helper */
};

struct tests {
    struct test **items;
    size_t count;
};

/* `outline` may be NULL. */
struct tests tests_find(const char *path, const struct outline *outline);
/* The call's title if it declares a test, or else NULL. */
const char *test_title(const struct outline *outline, struct site *call);
struct test *test_read(struct test *test);
/* Adds those that can fail: not the constant ones, the unreachable or the swallowed. */
void assertions_read(struct test *test);

struct test_changes {
    struct tests before, after;
    struct tests edited; /* of `after`: new, or different in any way */
    size_t effort;       /* comparisons left, so that a huge patch stays linear */
};

/* Keeps the tests of a changed file that are not just as they were. */
void test_changes_read(struct reviewed_file *item, struct outline *before, struct outline *after);
/* Pairs all that were kept, the first time. */
struct test_changes *test_changes(void);
/* The assertion of `heir` that checks, from a table or otherwise, what `lost` did; or NULL. */
const struct assertion *assertion_kept_by(const struct assertion *lost, const struct test *heir);

struct weakening {
    const struct assertion *lost;  /* NULL if the test is as strong as it was */
    const struct assertion *loose; /* what took its place, if anything did */
};

struct weakening weakening_of(struct test_changes *changes, struct test *old);
