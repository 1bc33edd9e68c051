/* The benchmark's rule for `resolved`, as in its harness's grading.py. */
#pragma once

#include "front/gate/gate.h"
#include "front/grade/task.h"

/* A test of the task that did not do what it must. */
struct miss {
    const char *id;              /* the benchmark's */
    const struct run_test *test; /* NULL if the id matches nothing */
};

struct score {
    struct {
        struct miss *items;
        size_t count;
    } misses;
    size_t regressions; /* how many of them are PASS_TO_PASS */
    bool any_passed;
    bool unexplained; /* a command failed, though no test did */
    bool resolved;
    cJSON *tests_status; /* as in the harness's report */
};

/* Of the gate's runs with the patch, or of those of the base. */
struct score score_of(const struct gate *gate, const struct task *task, bool of_base);
