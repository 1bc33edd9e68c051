/* Judges jobs in child processes, so that a crash or a leak costs only its own job. */
#pragma once

#include "front/batch/jobs.h"

/* By the exit status of the verdict. */
struct tally {
    size_t verdicts[VERDICT_REVIEW + 1];
    size_t done, total;
};

/* Appends a result for each job to `results_fd`. Fails only if that cannot be done. */
bool pool_run(const struct batch_jobs *jobs, const struct gate_request *settings, size_t width,
              int results_fd, struct tally *tally, struct error *err);
