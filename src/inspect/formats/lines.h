/* Line coverage from a compiler's own tools, which know nothing of statements or declarations. */
#pragma once

#include "inspect/frameworks/results.h"

/* What the tool said of the files in `results->coverage`. */
struct line_table {
    struct map files;
};

struct line_table line_table_start(const struct results *results);
/* Other paths are passed over. Line 0 says only that the file is, or is not, part of what ran. */
void line_table_add(struct line_table *table, const char *path, unsigned long first,
                    unsigned long last, bool covered);
/* Measures each file that the table has heard of. A statement's lines share its state, and
 * constants, globals and macros are covered if anything in their file is. */
void line_table_report(const struct line_table *table, struct results *results);

/* Adds the output of `gcov --stdout`, whose paths must be relative to the workspace. */
void gcov_read(struct line_table *table, const char *text);
