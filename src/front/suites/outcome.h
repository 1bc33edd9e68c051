/* What one run of a suite showed. */
#pragma once

#include "common/map.h"
#include "common/protocol/suite_run.h"

/* A zeroed one stands for a run that did not take place. */
struct outcome {
    struct results_reply *facts;
    /* The tests and breaks as the gate reads them, which may differ from the facts. */
    struct run_test *items;
    size_t count;
    struct run_break_list breaks;
    struct map by_id, broken_files, coverage;
};

void outcome_load(struct outcome *outcome, struct results_reply *facts);
/* Needed after a change to the tests' ids. */
void outcome_index(struct outcome *outcome);
/* Makes the whole command the only test, which passes if it exited 0. */
void outcome_use_exit_status(struct outcome *outcome, const char *name);

const struct run_test *outcome_find(const struct outcome *outcome, const char *id);
enum test_status outcome_status(const struct outcome *outcome, const char *id);
size_t outcome_count(const struct outcome *outcome, enum test_status status);
/* Expected ones too. */
bool outcome_has_failures(const struct outcome *outcome);
/* The break of one file, or with NULL of the whole run; NULL if there is none. */
const struct run_break *outcome_break(const struct outcome *outcome, const char *file);
bool outcome_has_new_break(const struct outcome *outcome, const struct outcome *before);
void outcome_add_break(struct outcome *outcome, const char *message);
/* NULL if there is none, or the file was not measured. */
const struct run_break *outcome_first_break(const struct outcome *outcome);
const struct file_coverage *outcome_coverage(const struct outcome *outcome, const char *path);
