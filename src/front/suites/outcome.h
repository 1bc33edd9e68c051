/* What one run of a suite showed. */
#pragma once

#include "common/json.h"
#include "common/map.h"

enum test_status { TEST_ABSENT, TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_EXPECTED_FAILURE };

struct test {
    const char *id, *name;
    const char *file, *message; /* may be NULL */
    int line;
    enum test_status status;
};

struct outcome {
    /* The reply of the results verb, with `exit_code`, `wall_ms`, and `limit` if one ended the run
     */
    cJSON *facts;
    struct test *items;
    size_t count;
    struct map by_id;
};

/* A run that stopped short gets a break that says so. */
void outcome_load(struct outcome *outcome, cJSON *facts);
/* Makes the whole command the only test, which passes if it exited 0. */
void outcome_use_exit_status(struct outcome *outcome, const char *name);

const struct test *outcome_find(const struct outcome *outcome, const char *id);
enum test_status outcome_status(const struct outcome *outcome, const char *id);
size_t outcome_count(const struct outcome *outcome, enum test_status status);
/* The break of one file, or with NULL of the whole run; NULL if there is none. */
const cJSON *outcome_break(const struct outcome *outcome, const char *file);
bool outcome_has_new_break(const struct outcome *outcome, const struct outcome *before);
void outcome_add_break(struct outcome *outcome, const char *message);
const char *test_status_name(enum test_status status);
