/* What the checks on changed code and on deleted code share. */
#pragma once

#include "front/gate/gate.h"

#define MOST_NAMED_TESTS 1000 /* what a runner's pattern has room for */

struct file_lines {
    struct buffer states;
};

struct measurements {
    const struct outcome **items;
    size_t count;
};

struct file_lines gather_lines(const struct measurements *measurements, const char *path);
bool unit_ran(const struct code_unit *unit, const struct file_lines *file);
/* The tool says that it did not, which is more than not saying that it did. */
bool unit_missed(const struct code_unit *unit, const struct file_lines *file);
/* As far as a coverage tool shows. A top level runs for every test, and so says nothing. */
bool ran_changed_function(const struct gate *gate, const struct outcome *outcome);
struct strings passing_tests(const struct outcome *outcome);

bool check_deletions(struct gate *gate, struct error *err);
