#include "inspect/frameworks/wrap.h"

#include "common/path.h"

bool wrap_command(struct plan *plan, const char *source, const char *argument, struct error *err)
{
    const char *script = NULL;
    if (!plan_add_script(plan, source, &script, err))
        return false;
    struct strings argv = {0};
    strings_add_all(&argv, "sh", script, argument);
    strings_extend(&argv, &plan->argv);
    plan->argv = argv;
    return true;
}

bool plain_copy_plan(struct plan *plan, struct error *err)
{
    return !plan->suite->plain_copy ||
           wrap_command(plan, SHARED_SCRIPTS "plain-copy.sh", path_from(plan->directory, "."), err);
}
