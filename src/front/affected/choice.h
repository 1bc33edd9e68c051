/* What --affected and --fail-fast made of one suite. */
#pragma once

#include "common/protocol/suite_run.h"

struct choice {
    struct results_reply *base; /* the base's results for the tests that run; NULL to run it */
    bool base_cached;
    bool stops_early;  /* the run with the patch ends at its first failure */
    bool stopped;      /* at a regression, so no later suite runs */
    size_t left_out;   /* how many of the base's tests */
    const char *whole; /* why --affected left out none */
    const char *map;   /* where that came from */
    const struct suspects *confirmed, *confirmed_pinned;
};
