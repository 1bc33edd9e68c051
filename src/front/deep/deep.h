/* The checks of --deep, which share one time budget. */
#pragma once

#include "common/protocol/deep.h"
#include "front/gate/gate.h"

#define OUT_OF_TIME "the time ran out; --deep-budget allows more"

enum deep_check { DEEP_MUTATION, DEEP_REPLAY };

struct deep {
    struct gate *gate;
    uint64_t deadline_ms;
    cJSON *record; /* the record's `deep` member */
};

/* 0 once the budget is spent. */
uint64_t deep_time_left(const struct deep *deep);
void deep_count(struct deep *deep, const char *section, const char *key, int more);

/* For what a check cannot reach. `path` may be NULL. */
void deep_leave_out(struct deep *deep, enum deep_check check, const char *path, const char *what,
                    const char *why);
void deep_leave_out_all(struct deep *deep, enum deep_check check, const struct omission_list *all);
/* For what a check should have done, and did not get to. */
void deep_cut_short(struct deep *deep, enum deep_check check, const char *what, const char *why);

/* Whether the suite's tests may execute the file: as measured, or else by its place. */
bool suite_reaches(const struct gate *gate, size_t suite, const char *path);
/* A run of these tests, or with none of all that pass, on the patched tree under one more layer. */
struct suite_run *run_of_passing(const struct gate *gate, size_t suite, const char *layer,
                                 const struct strings *tests);

bool check_calls(struct deep *deep, size_t suite, struct strings *handled, struct error *err);
bool check_mutants(struct deep *deep, struct error *err);
