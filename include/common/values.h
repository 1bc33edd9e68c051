/* The small line-based files in which git and toolchain managers name a path or a version. */
#pragma once

#include "common/text.h"

/* With a key, the value of each `key = value` or `key: value` line, unquoted. With NULL, each line.
 * Blank lines and comments are left out. */
struct strings text_values(const char *text, const char *key);
