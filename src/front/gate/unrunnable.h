/* Tells a run that lacked what it needs from one that found faults. Each gives the cause with its
 * remedy, or NULL. */
#pragma once

#include "front/suites/run.h"

/* Why this outcome is no basis for a comparison. */
const char *why_unrunnable(const struct outcome *outcome, const struct dependencies *needed);
/* If the test failed for want of a package that is not installed. */
const char *want_of_package(const struct test *test, const struct dependencies *needed);
/* The same for any break, and for any test that does not fail on the base. */
const char *newly_wanted_package(const struct outcome *outcome, const struct outcome *base,
                                 const struct dependencies *needed);
