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
    /* Of a failure: its message without what varies, and its line in the test's file or 0. */
    const char *signature;
    int failed_at;
    bool cross_device;
    bool varies; /* its id does, from run to run */
};

struct outcome {
    /* The reply of the results verb, with `exit_code` and `wall_ms` */
    cJSON *facts;
    struct test *items;
    size_t count;
    struct map by_id;
};

void outcome_load(struct outcome *outcome, cJSON *facts);
/* Needed after a change to the tests' ids. */
void outcome_index(struct outcome *outcome);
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
