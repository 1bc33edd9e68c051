/* What Automake's test harness prints: `PASS: name` for each test, and then `# TOTAL: 3`. */
#pragma once

#include "inspect/frameworks/results.h"

/* Returns false, having added nothing, if the text has no such summary. */
bool automake_read(struct results *results, const char *text);
