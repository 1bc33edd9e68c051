/* The batch command. */
#include "front/batch/batch.h"

#include "common/units.h"
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/service/client.h"

#include <stdio.h>

struct values {
    struct gate_request settings;
    struct batch_options batch;
};

static const struct option_group groups[] = {
    {batch_option_specs, offsetof(struct values, batch)},
    {via_option_specs, offsetof(struct values, batch.via)},
    {testing_option_specs, offsetof(struct values, settings)},
    JUDGING_OPTION_GROUPS(offsetof(struct values, settings)),
    {0},
};

struct work {
    struct batch_jobs jobs;
    const char *via;
};

static cJSON *judge_job(void *context, const struct batch_job *job, struct gate_request *request)
{
    const struct work *work = context;
    struct error err;
    return job_describe(&work->jobs, job, request, &err) ? judge_at(work->via, request)
                                                         : record_stopped(err.message);
}

static bool run_batch(const struct values *values, const char *jobs_path, struct error *err)
{
    uint64_t started = monotonic_ms();
    struct work work = {.via = values->batch.via};
    struct batch batch;
    if (!jobs_load(jobs_path, &work.jobs, err) ||
        !batch_open(&batch, &values->batch, &values->settings, &work.jobs, err) ||
        !batch_run(&batch, &(struct batch_work){&work, .judge = judge_job}, err))
        return false;
    const struct tally tally = batch.tally;
    printf(
        "%zu job%s: %zu MERGE, %zu REVIEW, %zu REJECT, %zu STOPPED (%zu judged now, in %.1f s)\n",
        tally.total, plural(tally.total), tally.verdicts[VERDICT_MERGE],
        tally.verdicts[VERDICT_REVIEW], tally.verdicts[VERDICT_REJECT],
        tally.verdicts[VERDICT_STOPPED], batch.jobs.count,
        (double)(monotonic_ms() - started) / 1000);
    return true;
}

static int run(void *given, const struct strings *operands)
{
    const struct values *values = given;
    struct error err;
    if (operands->count != 1 || !values->batch.results)
        error_set(&err, 0,
                  "name the jobs and a file for the results, as in: "
                  "testcell batch jobs.jsonl --results results.jsonl");
    else if (run_batch(values, operands->items[0], &err))
        return 0;
    return command_status(false, &err);
}

const struct command batch_command = {
    .name = "batch",
    .operands = "JOBS.jsonl",
    .summary = "Judge many patches, and continue after an interruption",
    .groups = groups,
    .values_size = sizeof(struct values),
    .run = run,
};
