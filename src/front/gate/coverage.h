/* What the checks on changed code and on deleted code share. */
#pragma once

#include "front/gate/gate.h"

struct file_lines {
    struct buffer states;
    bool measured;
    const char *lost;
};

/* `measurements` is a list of the `coverage` of runs. */
struct file_lines gather_lines(const cJSON *measurements, const char *path);
/* The names of the units that did not run, and the first one's line; NULL if there are none. */
const char *missed_units(const cJSON *units, const struct file_lines *file, int *line);
bool has_failures(const struct outcome *outcome);
struct strings passing_tests(const struct outcome *outcome);

bool check_deletions(struct gate *gate, struct error *err);
