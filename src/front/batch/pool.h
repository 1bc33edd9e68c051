/* Judges jobs in child processes, so that a crash or a leak costs only its own job. */
#pragma once

#include "front/batch/jobs.h"

/* By the exit status of the verdict. */
struct tally {
    size_t verdicts[VERDICT_REVIEW + 1];
    size_t done, total;
};

/* What a kind of batch does with each job. */
struct batch_work {
    void *context;
    /* In the job's own process. Gives its record. */
    cJSON *(*judge)(void *context, const struct batch_job *job, struct gate_request *settings);
    /* In the batch's process, before the record is stored, also one that stands for a crash. Gives
     * the word that progress shows for it. May be NULL. */
    const char *(*conclude)(void *context, const struct batch_job *job, cJSON *record);
    const char *via; /* the service that `judge` uses, or NULL */
};

/* Appends a result for each job to `results_fd`. Fails only if that cannot be done. */
bool pool_run(const struct batch_jobs *jobs, const struct batch_work *work,
              const struct gate_request *settings, size_t width, int results_fd,
              struct tally *tally, struct error *err);
