/* The batch command. */
#include "common/files.h"
#include "common/process.h"
#include "common/units.h"
#include "front/batch/pool.h"
#include "front/batch/results.h"
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/setup/self_test.h"

#include <stdio.h>
#include <unistd.h>

#define MOST_SHARDS 100000

struct values {
    struct gate_request settings;
    const char *results, *shard;
    uint64_t width;
};

static const struct option_spec specs[] = {
    {"results", "FILE", OPTION_TEXT, offsetof(struct values, results),
     "add the results to this file, and continue it", NULL},
    {"jobs", "N", OPTION_COUNT, offsetof(struct values, width),
     "jobs at once (default: one a processor)", NULL},
    {"shard", "I/N", OPTION_TEXT, offsetof(struct values, shard),
     "do only part I of N, counting from 1", NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0},
    {testing_option_specs, offsetof(struct values, settings)},
    JUDGING_OPTION_GROUPS(offsetof(struct values, settings)),
    {0},
};

static bool parse_shard(const char *text, uint64_t *shard, uint64_t *count, struct error *err)
{
    struct strings parts = text_split(text, '/');
    return (parts.count == 2 && parse_count(parts.items[0], shard, err) &&
            parse_count(parts.items[1], count, err) && *shard <= *count && *count <= MOST_SHARDS) ||
           fail(err, "--shard: '%s' is not I/N with I from 1 to N, as in 2/8", text);
}

/* A fault of the host or the flags would otherwise become every job's lasting result. */
static bool check_settings(const struct gate_request *settings, struct error *err)
{
    struct self_test self_test = {0};
    bool works = check_accepted_codes(&settings->accepted, err) &&
                 self_test_open(&self_test, &settings->sandbox, err);
    self_test_close(&self_test);
    return works;
}

static void leave_out_finished(struct batch_jobs *jobs, const struct map *finished,
                               struct tally *tally)
{
    *tally = (struct tally){.total = jobs->count};
    jobs->count = 0;
    for (size_t i = 0; i < tally->total; i++) {
        const struct result *result = map_get(finished, jobs->items[i].id);
        if (result)
            tally->verdicts[result->exit_status]++;
        else
            jobs->items[jobs->count++] = jobs->items[i];
    }
    tally->done = tally->total - jobs->count;
}

static bool run_batch(const struct values *values, const char *jobs_path, struct error *err)
{
    uint64_t shard = 0, shard_count = 0, started = monotonic_ms();
    struct batch_jobs all;
    struct map finished = {0};
    SCOPED_FD results = -1;
    if (!parse_shard(values->shard ? values->shard : "1/1", &shard, &shard_count, err) ||
        !jobs_load(jobs_path, &all, err) || !check_settings(&values->settings, err) ||
        !results_open(values->results, &results, &finished, err))
        return false;
    struct batch_jobs jobs = jobs_of_shard(&all, shard, shard_count);
    struct tally tally;
    leave_out_finished(&jobs, &finished, &tally);
    size_t width = values->width ? values->width : processor_count();
    struct gate_request settings = values->settings;
    settings.results = values->results;
    if (!pool_run(&jobs, &settings, width, results, &tally, err))
        return false;
    printf(
        "%zu job%s: %zu MERGE, %zu REVIEW, %zu REJECT, %zu STOPPED (%zu judged now, in %.1f s)\n",
        tally.total, plural(tally.total), tally.verdicts[VERDICT_MERGE],
        tally.verdicts[VERDICT_REVIEW], tally.verdicts[VERDICT_REJECT],
        tally.verdicts[VERDICT_STOPPED], jobs.count, (double)(monotonic_ms() - started) / 1000);
    return true;
}

static int run(void *given, const struct strings *operands)
{
    const struct values *values = given;
    struct error err;
    if (operands->count != 1 || !values->results)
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
