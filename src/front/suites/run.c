#include "front/suites/run.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "common/units.h"
#include "front/layers/layer.h"
#include "front/network/network.h"
#include "front/subject/subject.h"

#define CANARY_LETTERS 12

struct suite_run *suite_run_new(const struct tree *tree, size_t suite)
{
    struct suite_run *run = arena_new(struct suite_run, 1);
    *run = (struct suite_run){.tree = *tree, .suite = suite};
    return run;
}

static cJSON *make_request(const struct suite_run *run, const char *out, const char *reports)
{
    const struct suite *suite = &run->tree.suites[run->suite];
    cJSON *request = cJSON_CreateObject();
    json_set(request, "suite", json_copy(suite->description));
    json_set_text(request, "executable", suite->executable);
    json_set_text(request, "out", out);
    json_set_text(request, "reports", reports);
    json_set_text(request, "canary", run->canary ? random_name(CANARY_LETTERS) : NULL);
    json_set_strings(request, "canary_imports", &run->canary_imports);
    json_set_strings(request, "only", &run->only);
    json_set_strings(request, "files", &run->files);
    json_set_strings(request, "coverage", &run->coverage);
    json_set(request, "coverage_lines", json_copy(run->coverage_lines));
    json_set_bool(request, "checks", run->checks);
    json_set_bool(request, "lints", run->lints);
    json_set_bool(request, "per_test", run->per_test);
    json_set_bool(request, "fail_fast", run->fail_fast);
    json_set_bool(request, "count_failures", run->count_failures);
    json_set(request, "budgets", json_copy(run->budgets));
    return request;
}

/* A link in its place would have the runner show whatever it points to. */
static bool planned_directory(const char *out, const char *name, const char **path,
                              struct error *err)
{
    *path = path_join(out, name);
    return (!link_target(AT_FDCWD, *path) && is_directory(*path)) ||
           fail(err, "the plan for the test run has no %s directory", name);
}

bool suite_run_plan(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    const struct suite *suite = &run->tree.suites[run->suite];
    const char *out = NULL, *reports = NULL, *layer = NULL, *support = NULL;
    if (suite->unusable)
        return fail(err, "%s", suite->unusable);
    if (!sandbox_new_directory(sandbox, &out, err) ||
        !sandbox_new_directory(sandbox, &reports, err))
        return false;
    run->request = make_request(run, out, reports);
    struct job planner = {.layers = tree_stack(&run->tree), .collect = out};
    cJSON *reply = NULL;
    if (!inspect(sandbox, &planner, "plan", run->request, &reply, err) ||
        !planned_directory(out, "layer", &layer, err) ||
        !planned_directory(out, "support", &support, err))
        return false;
    struct strings deleted = json_strings(reply, "deleted");
    strings_each(path, &deleted)
        if (!layer_delete(layer, path, err))
            return false;
    run->job = (struct job){.phase = PHASE_TEST,
                            .argv = json_strings(reply, "argv"),
                            .directory = json_text(suite->description, "directory", "."),
                            .layers = tree_stack(&run->tree),
                            .collect = reports,
                            .timeout_ms = run->timeout_ms};
    strings_add(&run->job.layers, layer);
    if (!commit_for_job(sandbox, &run->tree.layers, &run->tree.dependencies.layers, layer,
                        &run->job, err))
        return false;
    exposure_add(&run->job.exposure, &suite->exposure);
    strings_add(&run->job.exposure.ro, support);
    struct strings env = json_strings(reply, "env");
    /* A bare name would fetch the host's value, and the repository chooses these. */
    strings_each(setting, &env)
        if (text_split(setting, '=').count > 1)
            strings_add(&run->job.exposure.env, setting);
    return run->job.argv.count || fail(err, "the plan for the test run has no command");
}

static bool launch(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    run->started_ms = monotonic_ms();
    return job_start(sandbox, &run->job, err);
}

bool suite_run_start(struct sandbox *sandbox, struct suite_run *run, struct error *err)
{
    return suite_run_plan(sandbox, run, err) &&
           (network_reaches_out(sandbox) || launch(sandbox, run, err));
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
        !job_wait(sandbox, job, err))
        return false;
    double wall_ms =
        (double)(job->report.times ? job->report.times->wall_ms : monotonic_ms() - run->started_ms);
    json_set_number(run->request, "exit_code", job->status);
    json_set_text(run->request, "limit", limit_reached(&job->report));
    json_set_text(run->request, "stdout", job->stdout_path);
    json_set_text(run->request, "stderr", job->stderr_path);
    struct job reader = {.layers = job->layers};
    strings_add_all(&reader.exposure.ro, job->collect, job->stdout_path, job->stderr_path,
                    path_join(json_text(run->request, "out", ""), "support"));
    cJSON *facts = NULL;
    if (!inspect(sandbox, &reader, "results", run->request, &facts, err))
        return false;
    json_set_number(facts, "exit_code", job->status);
    json_set_number(facts, "wall_ms", wall_ms);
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
