/* What one run of a suite showed. All that the run left is untrusted. */
#pragma once

#include "common/buffer.h"
#include "common/json.h"
#include "common/map.h"

#define LARGEST_REPORT (128 * MIB)

/* In rising order of precedence, for a test that is reported twice. */
enum test_status { TEST_PASSED, TEST_SKIPPED, TEST_EXPECTED_FAILURE, TEST_FAILED };

struct test_result {
    const char *id;   /* unique, the same from run to run, and valid in `plan.only` */
    const char *file; /* relative to the workspace; NULL if unknown */
    const char *name; /* as the source spells it, without its parameters; NULL for the id */
    unsigned line;
    enum test_status status;
    const char *message; /* for a failure: the few lines that explain it, the cause first */
};

struct results {
    /* Given. `request` also has every member of the plan's request. */
    const cJSON *request, *suite;
    const char *directory, *reports;
    const char *canary;
    struct strings coverage;
    int exit_code;
    const char *out, *errors; /* what the run printed */

    /* To fill in. */
    bool finished;                   /* the framework itself reported reaching the end of the run */
    bool exit_status_only;           /* there are no per-test results to be had */
    bool coverage_includes_failures; /* lines that only failing tests execute count as covered */
    bool coverage_includes_skips;    /* and so do those of a test that skipped itself midway */

    cJSON *reply;
    struct map tests, files;
};

/* A test whose id holds the canary's letters is recorded as the canary. */
void results_add_test(struct results *results, const struct test_result *test);
/* A file or package that could not be built, loaded or run to its end; NULL for the whole run.
 * `missing` names the dependency whose absence is the cause, or is NULL. */
void results_add_break(struct results *results, const char *file, const char *message,
                       const char *missing);
/* The results contradict themselves. */
void results_add_forgery(struct results *results, const char *message);

/* Coverage of `path` is known, even if none of it ran. A file that was asked for and gets neither
 * this nor results_lose_coverage is one that the adapter cannot measure. */
void results_measure(struct results *results, const char *path);
void results_lose_coverage(struct results *results, const char *path, const char *why);
/* An executable line. It is covered if a passing test, or the loading of one, executed it; once
 * covered it stays so. `test` names that test under `per_test`, and may be NULL. */
void results_add_line(struct results *results, const char *path, unsigned line, bool covered,
                      const char *test);

/* Reads a file of the reports directory. Empty if it is missing; too large is also a break. */
struct buffer results_read(struct results *results, const char *name);
/* The same, for a file with a JSON value on each line. Lines that are not JSON are left out. */
cJSON *results_read_lines(struct results *results, const char *name);
