#include "front/setup/trial.h"

#include "front/sandbox/scratch.h"

bool trial_open(struct trial *trial, const struct sandbox_options *options, struct error *err)
{
    *trial = (struct trial){0};
    const char *workspace = NULL;
    struct job job = {.phase = PHASE_PROBE};
    strings_add(&job.argv, "true");
    if (!scratch_open(NULL, &workspace, &trial->workspace, err) ||
        !sandbox_open(&trial->sandbox, options, workspace, err) ||
        !job_start(&trial->sandbox, &job, err))
        return false;
    trial->started = true;
    if (!job_wait(&trial->sandbox, &job, err))
        return false;
    trial->report = job.report;
    return job.status == 0 ||
           fail(err, "'true' ended with status %d%s", job.status, job_last_words(&job));
}

void trial_close(struct trial *trial)
{
    sandbox_close(&trial->sandbox);
    if (trial->workspace)
        scratch_close(trial->workspace);
}
