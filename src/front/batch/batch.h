/* What `batch` and `grade` share: their options, shards, and continuing after an interruption. */
#pragma once

#include "common/map.h"
#include "front/batch/pool.h"

struct batch_options {
    const char *results, *shard, *via;
    uint64_t width;
};

extern const struct option_spec batch_option_specs[];

struct batch {
    const struct batch_options *options;
    struct gate_request settings;
    struct batch_jobs jobs; /* those of this shard that have no result yet */
    struct map finished;    /* from an id to the result that it had at the start */
    struct tally tally;
    int results_fd; /* holds the lock until the program ends */
};

bool batch_open(struct batch *batch, const struct batch_options *options,
                const struct gate_request *settings, const struct batch_jobs *all,
                struct error *err);
bool batch_run(struct batch *batch, const struct batch_work *work, struct error *err);
