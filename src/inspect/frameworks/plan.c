/* The plan verb, and what adapters use to prepare a run. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/frameworks.h"
#include "inspect/frameworks/watchdog.h"
#include "inspect/frameworks/wrap.h"
#include "inspect/steps/run.h"
#include "inspect/verbs.h"

#include <string.h>

bool plan_add_support(struct plan *plan, const char *name, const char *text, const char **path,
                      struct error *err)
{
    *path = path_join(plan->support, name);
    return file_write_beneath(plan->support, name, text, strlen(text), 0755, err);
}

bool plan_add_script(struct plan *plan, const char *source, const char **path, struct error *err)
{
    const struct embedded_file *script = embedded_find(source);
    if (!script)
        return fail(err, "%s is not built in", source);
    return plan_add_support(plan, path_base(source), script->content, path, err);
}

bool plan_plant(struct plan *plan, const char *path, const char *text, struct error *err)
{
    strings_add_unique(&plan->planted_files, path);
    return file_write_beneath(plan->layer, path, text, strlen(text), 0644, err);
}

void plan_delete(struct plan *plan, const char *path)
{
    strings_add(&plan->deleted, path);
}

bool verb_plan(const cJSON *request, cJSON *reply, struct error *err)
{
    const cJSON *suite = json_get(request, "suite");
    const char *out = json_text(request, "out", "");
    struct plan plan = {
        .request = request,
        .suite = suite,
        .directory = json_text(suite, "directory", "."),
        .executable = json_text(request, "executable", ""),
        .support = path_join(out, "support"),
        .reports = json_text(request, "reports", ""),
        .canary = json_text(request, "canary", NULL),
        .canary_imports = json_strings(request, "canary_imports"),
        .only = json_strings(request, "only"),
        .files = json_strings(request, "files"),
        .coverage = json_strings(request, "coverage"),
        .kept_signals = json_strings(suite, "signals"),
        .per_test = json_true(request, "per_test"),
        .fail_fast = json_true(request, "fail_fast"),
        .layer = path_join(out, "layer"),
    };
    const struct framework *framework = NULL;
    if (!framework_of(suite, &framework, err) || !make_directories(plan.support, 0755, err) ||
        !make_directories(plan.layer, 0755, err) || !framework->plan(&plan, err) ||
        !watchdog_plan(&plan, err) || !steps_plan(&plan, err) || !plain_copy_plan(&plan, err))
        return false;
    json_set_strings(reply, "argv", &plan.argv);
    json_set_strings(reply, "env", &plan.env);
    json_set_strings(reply, "deleted", &plan.deleted);
    json_set_bool(reply, "planted", plan.planted);
    return true;
}
