/* The one place that decides whether the facts of a run agree: the tests that were collected, the
 * results, and the exit status. Where they do not, it adds a break that is marked `unaccounted`. */
#pragma once

#include "inspect/frameworks/results.h"

/* Call it once, when the adapter has reported all that it knows. */
void account_for_run(struct results *results);
