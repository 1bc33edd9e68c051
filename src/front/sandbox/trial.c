#include "front/sandbox/trial.h"

#include "front/sandbox/backend.h"
#include "front/sandbox/scratch.h"

bool sandbox_try(const struct sandbox_options *options, cJSON **report, struct error *err)
{
    const char *workspace = NULL;
    struct janitor *janitor = NULL;
    if (!scratch_open("/nonexistent", &workspace, &janitor, err))
        return false;
    struct sandbox sandbox = {0};
    struct job job = {.phase = PHASE_PROBE};
    strings_add(&job.argv, "true");
    bool ran = sandbox_open(&sandbox, options, workspace, err) && job_run(&sandbox, &job, err) &&
               (job.status == 0 ||
                fail(err, "'true' ended with status %d%s", job.status, job_last_words(&job)));
    *report = job.report;
    sandbox_close(&sandbox);
    scratch_close(janitor);
    return ran;
}
