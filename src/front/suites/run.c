#include "front/suites/run.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "common/units.h"
#include "front/cache/cache.h"
#include "front/layers/layer.h"
#include "front/network/network.h"
#include "front/sandbox/inspect.h"
#include "front/subject/subject.h"

#include <string.h>

#define PLANTED_LETTERS 12

struct suite_run *suite_run_new(const struct tree *tree, size_t suite)
{
    struct suite_run *run = arena_new(struct suite_run, 1);
    *run = (struct suite_run){.tree = *tree, .suite = suite};
    return run;
}

bool planned_directory(const char *out, const char *name, const char **path, struct error *err)
{
    *path = path_join(out, name);
    return (!link_target(AT_FDCWD, *path) && is_directory(*path)) ||
           fail(err, "the plan for the test run has no %s directory", name);
}

static bool stack_listing(const struct tree_listing **tree, const char *path, struct error *err)
{
    /* Kept, so that what is known of a layer's files is found again. */
    static struct map listings;
    struct tree_listing *layer = map_get(&listings, path);
    if (!layer && !listing_read(path, true, layer = arena_new(struct tree_listing, 1), err))
        return false;
    map_put(&listings, path, layer);
    *tree = layer_stack(*tree, layer);
    return true;
}

bool suite_run_add_build(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    struct build_use *use = &run->build;
    if (!use->outputs)
        return true;
    use->start = run->tree.builds[run->suite];
    use->tree = run->tree.workspace;
    strings_each(layer, &run->tree.layers)
        if (!stack_listing(&use->tree, layer, err))
            return false;
    struct tree_listing *own = arena_new(struct tree_listing, 1);
    struct map gone = map_of(run->deleted);
    const char *covered = NULL;
    list_each(entry, use->tree) {
        if (!covered || !path_within((*entry)->path, covered))
            covered = map_get(&gone, (*entry)->path);
        if (!covered)
            list_push(own, *entry);
    }
    use->shown = use->tree = own;
    return stack_listing(&use->shown, run->planted_layer, err) &&
           build_prepare(sandbox, use, &run->job.layers, err);
}

static const char *budget_table(const struct budget_list *budgets)
{
    struct buffer table = {0};
    list_each(budget, budgets)
        if (!strchr(budget_key(budget), '\n'))
            buffer_format(&table, "%d %s\n", budget->seconds, budget_key(budget));
    return table.data;
}

bool suite_run_draft(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    const struct suite *suite = &run->tree.suites[run->suite];
    const char *out = NULL, *reports = run->plan.reports, *layer = NULL, *support = NULL;
    if (suite->unusable)
        return fail(err, "%s", suite->unusable);
    if (!sandbox_new_directory(sandbox, &out, err) ||
        !(reports ? remove_tree(AT_FDCWD, reports, err) && make_layer_directory(reports, err)
                  : sandbox_new_directory(sandbox, &reports, err)))
        return false;
    run->plan.suite = suite->description;
    run->plan.executable = suite->executable;
    run->plan.out = out;
    if (!run->plan.left_out && !run->plan.only.count && !run->plan.files.count)
        run->plan.left_out = suite->left_out;
    run->plan.warm = run->tree.builds && !suite->description->plain_copy;
    run->plan.reports = reports;
    run->plan.planted_test = run->plants_test ? random_name(PLANTED_LETTERS) : NULL;
    struct job planner = {.layers = tree_stack(&run->tree), .collect = out};
    struct plan_reply reply;
    struct plan_request request = run->plan;
    request.budget_table = budget_table(&request.budgets);
    request.budgets = (struct budget_list){0};
    if (!commit_ahead(sandbox, &run->tree.layers, err) ||
        !ask_inspector(sandbox, &planner, plan, &request, &reply, err) ||
        !planned_directory(out, "layer", &layer, err) ||
        !planned_directory(out, "support", &support, err))
        return false;
    strings_each(path, &reply.deleted)
        if (!layer_delete(layer, path, err))
            return false;
    run->job = (struct job){.phase = PHASE_TEST,
                            .argv = reply.argv,
                            .directory = suite->description->directory,
                            .layers = tree_stack(&run->tree),
                            .collect = reports,
                            .timeout_ms = run->timeout_ms};
    strings_add(&run->job.layers, layer);
    if (!commit_for_job(sandbox, &run->tree.layers, &run->tree.dependencies.layers, layer,
                        &run->job, err))
        return false;
    run->build = (struct build_use){.outputs = reply.outputs};
    run->planted_layer = layer;
    run->deleted = reply.deleted;
    exposure_add(&run->job.exposure, &suite->exposure);
    strings_add(&run->job.exposure.ro, support);
    /* A bare name would fetch the host's value, and the repository chooses these. */
    strings_each(setting, &reply.env)
        if (text_split(setting, '=').count > 1)
            strings_add(&run->job.exposure.env, setting);
    return run->job.argv.count || fail(err, "the plan for the test run has no command");
}

bool suite_run_plan(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    return suite_run_draft(sandbox, run, err) && suite_run_add_build(sandbox, run, err);
}

static bool launch(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    run->started_ms = monotonic_ms();
    run->job.keep_changes = run->keep_changes = run->build.outputs ? run->keep_changes : NULL;
    /* An earlier start may have been cut short. */
    return (!run->keep_changes || (remove_tree(AT_FDCWD, run->keep_changes, err) &&
                                   make_layer_directory(run->keep_changes, err))) &&
           job_start(sandbox, &run->job, err);
}

bool suite_run_launch(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    return network_reaches_out(sandbox) || launch(sandbox, run, err);
}

bool suite_run_start(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    return suite_run_plan(sandbox, run, err) && suite_run_launch(sandbox, run, err);
}

/* Changes that cannot be kept, for want of room, cost a second run and never the verdict. */
static bool wait_for(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    struct job *job = &run->job;
    bool waited = job_wait(sandbox, job, err);
    const char *kept = run->keep_changes, *why = job->report.error ?: job->report.message;
    if (!waited || !text_equal(job->report.outcome, "exited"))
        run->keep_changes = NULL;
    if (!kept || run->keep_changes || !why || !strstr(why, kept))
        return waited;
    return remove_tree(AT_FDCWD, kept, err) && suite_run_plan(sandbox, run, err) &&
           launch(sandbox, run, err) && job_wait(sandbox, job, err);
}

static const char *limit_reached(const struct run_report *report)
{
    if (text_is(report->outcome, "exited", "signaled"))
        return NULL;
    return report->message ?: text_format("the run reached its %s limit", report->outcome);
}

bool suite_run_finish(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    struct job *job = &run->job;
    if ((network_reaches_out(sandbox) && !launch(sandbox, run, err)) ||
        !wait_for(sandbox, run, err))
        return false;
    struct results_request request = {
        .plan = run->plan,
        .exit_code = job->status,
        .wall_ms =
            job->report.times ? job->report.times->wall_ms : monotonic_ms() - run->started_ms,
        .limit = limit_reached(&job->report),
        .stdout_path = job->stdout_path,
        .stderr_path = job->stderr_path,
    };
    if (!file_exists(path_join(job->collect, HUNG_REPORT)))
        request.plan.budgets = (struct budget_list){0};
    struct job reader = {.layers = job->layers};
    strings_add_all(&reader.exposure.ro, job->collect, job->stdout_path, job->stderr_path,
                    path_join(run->plan.out, "support"));
    struct results_reply *facts = arena_new(struct results_reply, 1);
    if (!ask_inspector(sandbox, &reader, results, &request, facts, err))
        return false;
    outcome_load(&run->outcome, facts);
    return remove_tree(AT_FDCWD, job->collect, err);
}

bool suite_run_all(struct sandbox *sandbox, struct suite_run *runs, size_t count, struct error *err)
{
    size_t width = processor_count();
    for (size_t started = 0, finished = 0; finished < count;) {
        bool room = started < count && started - finished < width;
        if (!(room ? suite_run_start(sandbox, &runs[started++], err)
                   : suite_run_finish(sandbox, &runs[finished++], err)))
            return false;
    }
    return true;
}
