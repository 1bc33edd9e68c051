/* The plan verb: the command for one run of a suite, and the files that it needs. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/framework.h"
#include "inspect/frameworks/steps.h"
#include "inspect/frameworks/watchdog.h"
#include "inspect/frameworks/wrap.h"
#include "inspect/verbs.h"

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
        !watchdog_plan(&plan, err) || !steps_plan(&plan, err))
        return false;
    const struct wrapping *around = &plan.around_steps;
    if ((around->source && !wrap_command(&plan, around->source, around->argument, err)) ||
        !plain_copy_plan(&plan, err))
        return false;
    *reply = (struct plan_reply){
        .argv = plan.argv, .env = plan.env, .deleted = plan.deleted, .planted = plan.planted};
    if (request->warm && plan.outputs.directories.count)
        *(reply->outputs = arena_new(struct build_outputs, 1)) = plan.outputs;
    return true;
}
