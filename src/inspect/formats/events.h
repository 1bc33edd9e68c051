/* The report that our hooks in Ruby and Gradle write: REPORTS/events, an object on each line.
 *
 *   {"began": 1}                                   a process or a task starts to run tests
 *   {"test": ID, "name", "file", "line", "status", "message"}
 *   {"broke": MESSAGE}
 *   {"ended": COUNT}                               it has reported so many tests and breaks
 *
 * Such a hook keeps the planted test's failure from the tool, which would stop at it and leave the
 * command's later tasks undone. */
#pragma once

#include "inspect/frameworks/results.h"

struct event_dialect {
    /* The dependency that a message complains of, or NULL. */
    const char *(*missing)(const char *message);
    /* Completes a test that has only its id and what the report says. May be NULL. */
    void (*place)(const struct results *results, struct test_result *test);
};

/* Returns whether any run of tests began. */
bool events_read(struct results *results, const struct event_dialect *dialect);
/* For a run whose exit status knows nothing of the planted test, after its tests are added. */
void events_discount_planted(struct results *results);
