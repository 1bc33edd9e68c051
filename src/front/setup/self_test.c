#include "front/setup/self_test.h"

#include "front/sandbox/scratch.h"

bool self_test_open(struct self_test *self_test, const struct sandbox_options *options,
                    struct error *err)
{
    *self_test = (struct self_test){0};
    const char *workspace = NULL;
    struct job job = {.phase = PHASE_PROBE};
    strings_add(&job.argv, "true");
    if (!scratch_open(NULL, &workspace, &self_test->workspace, err) ||
        !sandbox_open(&self_test->sandbox, options, workspace, err) ||
        !job_start(&self_test->sandbox, &job, err))
        return false;
    self_test->started = true;
    if (!job_wait(&self_test->sandbox, &job, err))
        return false;
    self_test->report = job.report;
    return job.status == 0 ||
           fail(err, "'true' ended with status %d%s", job.status, job_last_words(&job));
}

void self_test_close(struct self_test *self_test)
{
    sandbox_close(&self_test->sandbox);
    if (self_test->workspace)
        scratch_close(self_test->workspace);
}
