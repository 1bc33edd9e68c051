/* --affected and --fail-fast: runs of a part of a suite.
 *
 * A test may need one that was left out. So a part stands for the whole only if it is as good as on
 * the base but for flaky tests, or has a regression that reruns confirm. After anything else, the
 * whole suite runs. */
#pragma once

#include "common/protocol/suite_run.h"

struct gate;
struct suite_run;
struct suspects;
struct tree;
struct trial;

/* What they made of one suite. front/affected has the rest. */
struct choice {
    struct results_reply *base; /* the base's results for the tests that run; NULL to run it */
    bool base_cached;
    bool stops_early;  /* the run with the patch ends at its first failure */
    bool stopped;      /* at a regression, so no later suite runs */
    size_t left_out;   /* how many of the base's tests */
    const char *whole; /* why --affected left out none */
    const char *map;   /* where that came from */
    bool runs_each_once;
    const struct exclusion *pinned_only; /* the tests that the patch's own tests do not affect */
    const struct suspects *confirmed, *confirmed_pinned;
};

/* run_trial, with as few tests as the request allows. */
bool run_chosen_trial(struct gate *gate, struct trial *trial, struct error *err);
/* Takes those tests out of the run with the patch. Needs the trial's pinning. */
bool choose_for_pinned_only(struct gate *gate, struct trial *trial, struct suite_run *patched,
                            struct error *err);
/* Afterwards, gives the patched tree their results and what they executed. */
void take_from_pinned(struct trial *trial);
/* Fills in what is known of them, if they were all rerun already. */
bool recall_suspects(const struct trial *trial, const struct tree *other,
                     struct suspects *suspects);
/* Adds to the record, and to the suite's entry in it. */
void record_choice(cJSON *record, cJSON *entry, const struct gate *gate, const struct trial *trial);
/* For the summary; may be empty. */
const char *choice_summary(const cJSON *record);
