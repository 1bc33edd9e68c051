/* The plan verb, and what adapters use to prepare a run. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/framework.h"
#include "inspect/frameworks/steps.h"
#include "inspect/frameworks/watchdog.h"
#include "inspect/frameworks/wrap.h"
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

bool verb_plan(const struct plan_request *request, struct plan_reply *reply, struct error *err)
{
    struct plan plan = {
        .request = request,
        .suite = request->suite,
        .directory = request->suite->directory,
        .support = path_join(request->out, "support"),
        .layer = path_join(request->out, "layer"),
    };
    const struct framework *framework = NULL;
    if (!framework_of(plan.suite, &framework, err) || !make_directories(plan.support, 0755, err) ||
        !make_directories(plan.layer, 0755, err) || !framework->plan(&plan, err) ||
        !watchdog_plan(&plan, err) || !steps_plan(&plan, err) || !plain_copy_plan(&plan, err))
        return false;
    *reply = (struct plan_reply){plan.argv, plan.env, plan.deleted, plan.planted};
    return true;
}
