/* The merge-shards command: prints the shards' results in the order of the jobs. */
#include "common/files.h"
#include "front/batch/jobs.h"
#include "front/batch/results.h"
#include "front/cli/command.h"

#include <stdio.h>
#include <sys/resource.h>

static bool index_shards(const struct strings *operands, struct map *results, struct error *err)
{
    /* Every shard stays open until its lines have been copied. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    for (size_t i = 1; i < operands->count; i++) {
        const char *path = operands->items[i];
        int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        off_t whole = 0;
        if (fd < 0)
            return fail_errno(err, "cannot open %s", path);
        if (!results_index(fd, path, results, &whole, err))
            return false;
    }
    return true;
}

static bool merge(const struct strings *operands, struct error *err)
{
    struct batch_jobs jobs;
    struct map results = {0};
    if (operands->count < 2)
        return fail(err, "name the jobs and the shards' results, as in: "
                         "testcell merge-shards jobs.jsonl shard-*.jsonl > results.jsonl");
    if (!jobs_load(operands->items[0], &jobs, err) || !index_shards(operands, &results, err))
        return false;
    size_t missing = 0;
    const char *first_missing = NULL;
    for (size_t i = 0; i < jobs.count; i++) {
        const struct result *result = map_get(&results, jobs.items[i].id);
        if (!result) {
            first_missing = missing++ ? first_missing : jobs.items[i].id;
            continue;
        }
        struct arena_mark mark = arena_mark();
        const char *line = NULL;
        if (!line_read(&result->line, &line, err))
            return false;
        puts(text_trim(line));
        arena_rewind(mark);
    }
    return !missing || fail(err,
                            "no result for %zu job%s, the first being \"%s\"; run the "
                            "unfinished shards again",
                            missing, plural(missing), first_missing);
}

static int run(void *values, const struct strings *operands)
{
    (void)values;
    struct error err;
    return command_status(merge(operands, &err), &err);
}

const struct command merge_command = {
    .name = "merge-shards",
    .operands = "JOBS.jsonl RESULTS...",
    .summary = "Print the results of a batch's shards as one file",
    .groups = (const struct option_group[]){{0}},
    .run = run,
};
