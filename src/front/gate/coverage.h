/* What the checks on changed code and on deleted code share. */
#pragma once

#include "front/gate/gate.h"

struct file_lines {
    struct buffer states;
    bool measured;
    const char *lost;
};

struct measurements {
    const struct outcome **items;
    size_t count;
};

struct file_lines gather_lines(const struct measurements *measurements, const char *path);
bool unit_ran(const struct code_unit *unit, const struct file_lines *file);
/* The names of the units that did not run, and the first one's line; NULL if there are none. */
const char *missed_units(const struct code_unit_list *units, const struct file_lines *file,
                         int *line);
/* Where the tool cannot tell tests apart, one that failed or skipped itself would vouch for the
 * lines that it ran. Then the coverage of `whole` is replaced by that of a run without those. */
bool measure_passing_tests(struct gate *gate, const struct tree *tree, size_t suite,
                           const struct strings *paths, const struct outcome *whole,
                           struct error *err);

bool check_deletions(struct gate *gate, struct error *err);
