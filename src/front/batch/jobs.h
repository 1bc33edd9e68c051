/* The jobs file of a batch. */
#pragma once

#include "front/batch/lines.h"
#include "front/gate/judge.h"

struct batch_job {
    struct line line;
    const char *id; /* its own, or "line N" if that is missing or taken */
    bool has_own_id;
    char checksum[16]; /* of the line as it was loaded */
    size_t place;      /* among the jobs; those of one base start in this order */
    size_t base;       /* the same for jobs that start from the same tree */
    const void *own;   /* whatever else its kind of batch knows of it */
};

struct batch_jobs {
    struct batch_job *items; /* in the file's order */
    size_t count, base_count;
    const char *directory;
};

/* With no id yet. */
struct batch_job job_of_line(const struct line *line);
bool jobs_load(const char *path, struct batch_jobs *jobs, struct error *err);
/* The jobs of one shard, counted from 1, with those of one base next to each other. */
struct batch_jobs jobs_of_shard(const struct batch_jobs *jobs, size_t shard, size_t shard_count);
/* Fails if the line was rewritten since the file was loaded. */
bool job_is_unchanged(const struct batch_job *job, struct error *err);
/* Adds the job's settings to the request. Fails for a bad line. */
bool job_describe(const struct batch_jobs *jobs, const struct batch_job *job,
                  struct gate_request *request, struct error *err);
