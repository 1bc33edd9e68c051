#include "front/grade/grade.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/git_directory.h"
#include "common/path.h"
#include "front/batch/results.h"
#include "front/grade/assignment.h"
#include "front/grade/examine.h"
#include "front/grade/summary.h"
#include "front/sandbox/scratch.h"
#include "front/service/client.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OPTION(field) offsetof(struct grade_options, field)
#define DIGEST_LETTERS 16

const struct option_spec grade_option_specs[] = {
    {"repos", "DIR", OPTION_TEXT, OPTION(repositories), "the clones, each at DIR/OWNER/NAME", NULL},
    {"environments", "FILE", OPTION_TEXT, OPTION(environments), "where each task's tests run",
     NULL},
    {"summary", "FILE", OPTION_TEXT, OPTION(summary), "write each model's score, as JSON", NULL},
    {"gold", NULL, OPTION_FLAG, OPTION(gold), "grade each task's own patch first", NULL},
    {"full", NULL, OPTION_FLAG, OPTION(full), "run the whole suite on patches that resolve", NULL},
    {0},
};

struct grading {
    const struct grade_options *options;
    cJSON *environments;
    const char *scratch;
    size_t *pending; /* by task, the jobs that have yet to end */
};

static const char *site_directory(const struct grading *grading, const struct batch_job *job)
{
    return text_format("%s/%zu", grading->scratch, job->base);
}

static bool find_objects(const char *repositories, const struct task *task, const char **objects,
                         struct error *err)
{
    const char *named = path_join(repositories, task->repo);
    const char *top = resolved_path(named) ?: resolved_path(text_format("%s.git", named));
    struct git_directory git = {.common = top};
    if (top && file_exists(path_join(top, ".git")) && !git_directory_find(top, &git))
        git.common = NULL;
    *objects = git.common ? path_join(git.common, "objects") : NULL;
    return (*objects && is_directory(*objects) && !link_target(AT_FDCWD, *objects)) ||
           fail(err, "%s: there is no git repository at %s; clone %s there", task->place, named,
                task->repo);
}

static cJSON *judge_job(void *context, const struct batch_job *job, struct gate_request *settings)
{
    const struct grading *grading = context;
    const struct grade_options *options = grading->options;
    const struct submission *submission = job->own;
    struct assignment assignment = {.full = options->full, .gold = options->gold};
    struct task task;
    const char *patch = NULL, *objects = NULL;
    struct error err;
    if (!submission_patch(submission, &patch, &err) ||
        !entry_parse(submission->task, &assignment.task, &err) ||
        !task_read(assignment.task, submission->task->place, &task, &err))
        return record_stopped(err.message);
    if (!submission->is_gold && !*text_trim(patch))
        return record_of_nothing();
    if (!find_objects(options->repositories, &task, &objects, &err))
        return record_stopped(err.message);
    assignment.place = task.place;
    assignment.patch = submission->is_gold ? NULL : patch;
    assignment.environment = environment_entry(grading->environments, &task);
    return options->batch.via
               ? grade_via(options->batch.via, settings, objects, assignment_write(&assignment))
               : assignment_do(&assignment, settings, objects, site_directory(grading, job));
}

/* NULL for a bad entry. */
static const char *patch_digest(const struct submission *submission)
{
    const char *patch = NULL;
    struct error bad;
    return submission_patch(submission, &patch, &bad)
               ? text_copy(digest_of(patch, strlen(patch)), DIGEST_LETTERS)
               : NULL;
}

static const char *conclude(void *context, const struct batch_job *job, cJSON *record)
{
    const struct grading *grading = context;
    const struct submission *submission = job->own;
    const char *outcome = json_text(record, "outcome", OUTCOME_ERROR);
    bool is_error = text_equal(outcome, OUTCOME_ERROR);
    json_set_text(record, "instance_id", submission->instance);
    json_set_text(record, "model_name_or_path", submission->model);
    json_set_text(record, "patch_digest", patch_digest(submission));
    json_set_text(record, "outcome", outcome);
    json_set(record, "resolved",
             is_error ? cJSON_CreateNull()
                      : cJSON_CreateBool(text_equal(outcome, OUTCOME_RESOLVED)));
    struct error left_to_the_janitor;
    if (--grading->pending[job->base] == 0)
        remove_tree(AT_FDCWD, site_directory(grading, job), &left_to_the_janitor);
    return is_error ? text_format("error (%s)", text_shorten(json_text(record, "summary", ""), 300))
                    : text_format("%s %s", outcome, json_text(record, "verdict", ""));
}

/* An id is only a task and a model, and people run a model again under the same name. */
static bool check_finished(const struct roster *roster, const struct batch *batch,
                           struct error *err)
{
    list_each(job, &roster->jobs) {
        const struct result *result = map_get(&batch->finished, job->id);
        struct arena_mark mark = arena_mark();
        cJSON *record = NULL;
        bool same = !result ||
                    (line_parse(&result->line, &record, err) &&
                     text_equal(json_text(record, "patch_digest", NULL), patch_digest(job->own)));
        arena_rewind(mark);
        if (!same)
            return fail(err,
                        "%s:%zu is the result of another patch for \"%s\"; remove the line, or "
                        "name another file",
                        batch->options->results, result->line.number, job->id);
    }
    return true;
}

static bool run_jobs(struct grading *grading, struct batch *batch, struct error *err)
{
    struct janitor *janitor = NULL;
    grading->pending = arena_new(size_t, batch->jobs.base_count);
    list_each(job, &batch->jobs)
        grading->pending[job->base]++;
    if (!scratch_open(NULL, &grading->scratch, &janitor, err))
        return false;
    bool ran =
        batch_run(batch, &(struct batch_work){grading, judge_job, .conclude = conclude}, err);
    scratch_close(janitor);
    return ran;
}

static bool report(const struct grade_options *options, const struct roster *roster,
                   const struct batch *batch, struct error *err)
{
    cJSON *summary = NULL;
    if (!summary_make(roster, batch->results_fd, options->batch.results, &summary, err))
        return false;
    fputs(summary_table(summary), stdout);
    size_t errors = batch->tally.verdicts[VERDICT_STOPPED];
    if (errors)
        printf("%zu could not be graded; each has its \"cause\" in %s\n", errors,
               text_printable_line(options->batch.results));
    const char *text = text_format("%s\n", json_print_pretty(summary));
    return !options->summary || file_write(options->summary, text, strlen(text), 0666, err);
}

/* A slip here would otherwise show only after hours, or become every job's lasting result. */
static bool check_options(const struct grade_options *options, const struct strings *operands,
                          struct error *err)
{
    if (operands->count > 2 || operands->count < (options->gold ? 1 : 2) ||
        !options->repositories || !options->batch.results)
        return fail(
            err,
            "name the tasks, the predictions, the clones and a file for the results, as in: "
            "testcell grade tasks.jsonl predictions.jsonl --repos repos --results results.jsonl");
    if (!is_directory(options->repositories))
        return fail(err, "--repos: %s is not a directory", options->repositories);
    return !options->summary || access(path_parent(options->summary), W_OK) == 0 ||
           fail_errno(err, "--summary: cannot write %s", options->summary);
}

bool grade(const struct grade_options *options, const struct strings *operands, struct error *err)
{
    struct grading grading = {.options = options};
    struct roster roster;
    struct batch batch;
    return check_options(options, operands, err) &&
           (!options->environments ||
            environments_load(options->environments, &grading.environments, err)) &&
           roster_load(operands->items[0], operands->count > 1 ? operands->items[1] : NULL,
                       options->gold, &roster, err) &&
           batch_open(&batch, &options->batch, &options->settings, &roster.jobs, err) &&
           check_finished(&roster, &batch, err) && run_jobs(&grading, &batch, err) &&
           report(options, &roster, &batch, err);
}
