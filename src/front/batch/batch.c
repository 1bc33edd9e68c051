#include "front/batch/batch.h"

#include "common/process.h"
#include "common/units.h"
#include "front/batch/results.h"
#include "front/service/client.h"
#include "front/setup/self_test.h"

#define MOST_SHARDS 100000

const struct option_spec batch_option_specs[] = {
    {"results", "FILE", OPTION_TEXT, offsetof(struct batch_options, results),
     "add the results to this file, and continue it", NULL},
    {"jobs", "N", OPTION_COUNT, offsetof(struct batch_options, width),
     "jobs at once (default: one a processor)", NULL},
    {"shard", "I/N", OPTION_TEXT, offsetof(struct batch_options, shard),
     "do only part I of N, counting from 1", NULL},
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
static bool check_settings(const char *via, const struct gate_request *settings, struct error *err)
{
    if (via)
        return check_accepted_codes(&settings->accepted, err) && service_admits(via, settings, err);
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

bool batch_open(struct batch *batch, const struct batch_options *options,
                const struct gate_request *settings, const struct batch_jobs *all,
                struct error *err)
{
    uint64_t shard = 0, shard_count = 0;
    *batch = (struct batch){options, *settings, .results_fd = -1};
    batch->settings.results = options->results;
    if (!parse_shard(options->shard ?: "1/1", &shard, &shard_count, err) ||
        !check_settings(options->via, settings, err) ||
        !results_open(options->results, &batch->results_fd, &batch->finished, err))
        return false;
    batch->jobs = jobs_of_shard(all, shard, shard_count);
    leave_out_finished(&batch->jobs, &batch->finished, &batch->tally);
    return true;
}

bool batch_run(struct batch *batch, const struct batch_work *work, struct error *err)
{
    struct batch_work served = *work;
    served.via = batch->options->via;
    return pool_run(&batch->jobs, &served, &batch->settings,
                    batch->options->width ?: processor_count(), batch->results_fd, &batch->tally,
                    err);
}
