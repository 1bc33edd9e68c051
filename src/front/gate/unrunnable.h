/* Tells a run that lacked what it needs from one that found faults. Each gives the cause with its
 * remedy, or NULL. */
#pragma once

#include "front/suites/run.h"

/* Why this outcome is no basis for a comparison. */
const char *why_unrunnable(const struct outcome *outcome, const struct dependencies *needed);
/* If over half of the base's tests fail, or over half of its test files do not load, and still so
 * in `later`. `improved` tells whether `later` mends any. */
const char *why_mostly_red(const struct outcome *base, const struct outcome *later,
                           const struct dependencies *needed, bool *improved);
/* If the test failed for want of a package that is not installed. */
const char *want_of_package(const struct run_test *test, const struct dependencies *needed);
/* The same for any break, and for any test that does not fail on the base. */
const char *newly_wanted_package(const struct outcome *outcome, const struct outcome *base,
                                 const struct dependencies *needed);
