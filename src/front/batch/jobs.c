#include "front/batch/jobs.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"

#include <stdlib.h>
#include <string.h>

/* The two pairs are how public benchmarks of model-written patches spell them. */
static const char *const test_list_keys[] = {
    "must_pass", "fail_to_pass", "pass_to_pass", "FAIL_TO_PASS", "PASS_TO_PASS", NULL,
};
static const char *const text_keys[] = {"repo", "patch", "base", "test", NULL};

/* By the text of the line alone, so that every machine splits the work alike. */
static const char *base_key(const cJSON *job)
{
    const char *text = text_format("%s\n%s", path_normalise(json_text(job, "repo", "")),
                                   json_text(job, "base", ""));
    return digest_of(text, strlen(text));
}

static const char *read_key(const struct line *line, const char *(*key_of)(const cJSON *))
{
    struct arena_mark mark = arena_mark();
    cJSON *job = NULL;
    struct error ignored;
    return rewind_keeping(mark, key_of(line_parse(line, &job, &ignored) ? job : NULL));
}

static void sum_line(const struct batch_job *job, char *checksum)
{
    struct arena_mark mark = arena_mark();
    const char *text = NULL;
    struct error ignored;
    bool read = line_read(&job->line, &text, &ignored);
    memcpy(checksum, digest_of(read ? text : "", read ? job->line.length : 0),
           sizeof job->checksum);
    arena_rewind(mark);
}

struct batch_job job_of_line(const struct line *line)
{
    struct batch_job job = {.line = *line};
    sum_line(&job, job.checksum);
    return job;
}

bool job_is_unchanged(const struct batch_job *job, struct error *err)
{
    char now[sizeof job->checksum];
    sum_line(job, now);
    return memcmp(now, job->checksum, sizeof now) == 0 ||
           fail(err,
                "line %zu of the jobs file changed while the batch ran; run it again to continue",
                job->line.number);
}

bool jobs_load(const char *path, struct batch_jobs *jobs, struct error *err)
{
    struct lines lines;
    if (!lines_open(path, &lines, err))
        return false;
    *jobs = (struct batch_jobs){arena_new(struct batch_job, lines.count), lines.count, 0,
                                path_parent(path)};
    struct map ids = {0}, bases = {0};
    for (size_t i = 0; i < lines.count; i++) {
        struct batch_job *job = &jobs->items[i];
        *job = job_of_line(&lines.items[i]);
        job->place = i;
        job->id = read_key(&job->line, id_key);
        job->has_own_id = job->id && !map_get(&ids, job->id);
        for (const char *mark = ""; !job->id || map_get(&ids, job->id);
             mark = text_format("%s'", mark))
            job->id = text_format("line %zu%s", job->line.number, mark);
        map_put(&ids, job->id, job);
        struct arena_mark mark = arena_mark();
        const char *base = read_key(&job->line, base_key);
        const struct batch_job *first = map_get(&bases, base);
        job->base = first ? first->base : jobs->base_count++;
        if (first)
            arena_rewind(mark);
        else
            map_put(&bases, base, job);
    }
    return true;
}

static int by_base(const void *a, const void *b)
{
    const struct batch_job *left = a, *right = b;
    if (left->base != right->base)
        return left->base < right->base ? -1 : 1;
    return left->place < right->place ? -1 : 1;
}

struct batch_jobs jobs_of_shard(const struct batch_jobs *jobs, size_t shard, size_t shard_count)
{
    size_t *sizes = arena_new(size_t, jobs->base_count), *loads = arena_new(size_t, shard_count);
    bool *ours = arena_new(bool, jobs->base_count);
    for (size_t i = 0; i < jobs->count; i++)
        sizes[jobs->items[i].base]++;
    for (size_t base = 0; base < jobs->base_count; base++) {
        size_t lightest = 0;
        for (size_t i = 1; i < shard_count; i++)
            lightest = loads[i] < loads[lightest] ? i : lightest;
        loads[lightest] += sizes[base];
        ours[base] = lightest + 1 == shard;
    }
    struct batch_jobs chosen = {arena_new(struct batch_job, loads[shard - 1]), 0, jobs->base_count,
                                jobs->directory};
    for (size_t i = 0; i < jobs->count; i++)
        if (ours[jobs->items[i].base])
            chosen.items[chosen.count++] = jobs->items[i];
    qsort(chosen.items, chosen.count, sizeof *chosen.items, by_base);
    return chosen;
}

static bool check_member(const cJSON *member, struct error *err)
{
    const char *key = member->string;
    if (text_equal(key, "id") || cJSON_IsNull(member))
        return true;
    if (text_in(key, text_keys))
        return (cJSON_IsString(member) && *member->valuestring) ||
               fail(err, "\"%s\" must be a string that is not empty", key);
    if (text_in(key, test_list_keys)) {
        bool all_ids = cJSON_IsArray(member);
        json_each(id, member)
            all_ids = all_ids && cJSON_IsString(id);
        return all_ids || fail(err, "\"%s\" must be a list of test ids", key);
    }
    struct strings known = {0};
    strings_add_table(&known, text_keys);
    strings_add_table(&known, test_list_keys);
    const char *nearest = strings_nearest(&known, key);
    return fail(err, "unknown key \"%s\"; %s", key,
                nearest ? text_format("did you mean \"%s\"?", nearest)
                        : text_format("a job has id, %s", strings_join(&known, ", ")));
}

/* From the jobs file's directory, unless only the current one has it. */
static const char *locate(const struct batch_jobs *jobs, const char *path)
{
    const char *beside = path[0] == '/' ? path : path_join(jobs->directory, path);
    const char *chosen = !file_exists(beside) && file_exists(path) ? path : beside;
    return text_equal(chosen, "-") ? "./-" : chosen;
}

static bool describe(const struct batch_jobs *jobs, const struct batch_job *job,
                     struct gate_request *request, struct error *err)
{
    cJSON *line = NULL;
    if (!line_parse(&job->line, &line, err))
        return false;
    if (!job->has_own_id)
        return id_key(line) ? fail(err, "an earlier job has the id \"%s\"", id_key(line))
                            : fail(err,
                                   "a job needs an \"id\": 1 to %d bytes of text, or a number of "
                                   "up to 15 digits",
                                   LONGEST_ID);
    json_each(member, line)
        if (!check_member(member, err))
            return false;
    const char *repository = json_text(line, "repo", NULL), *patch = json_text(line, "patch", NULL);
    if (!repository || !patch)
        return fail(err, "a job needs a \"repo\" and a \"patch\"");
    request->repository = locate(jobs, repository);
    request->patch = locate(jobs, patch);
    request->base_ref = json_text(line, "base", NULL);
    request->test_command = json_text(line, "test", request->test_command);
    for (const char *const *key = test_list_keys; *key; key++) {
        struct strings ids = json_strings(line, *key);
        strings_extend(&request->required_tests, &ids);
    }
    return true;
}

bool job_describe(const struct batch_jobs *jobs, const struct batch_job *job,
                  struct gate_request *request, struct error *err)
{
    return describe(jobs, job, request, err) || fail_context(err, "line %zu", job->line.number);
}
