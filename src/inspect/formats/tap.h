/* The Test Anything Protocol, versions 12 to 14. */
#pragma once

#include "inspect/frameworks/results.h"

/* Adds the top-level test points, and what the plan announces. Several streams may
 * follow one another. Returns false, having added nothing, if the text has no version or plan. */
bool tap_read(struct results *results, const char *text);
