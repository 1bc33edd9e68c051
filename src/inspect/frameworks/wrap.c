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

const char *way_to_top(const char *directory)
{
    return text_equal(directory, ".") ? "." : path_join("..", way_to_top(path_parent(directory)));
}

bool plain_copy_plan(struct plan *plan, struct error *err)
{
    return !json_true(plan->suite, "plain_copy") ||
           wrap_command(plan, SHARED_SCRIPTS "plain-copy.sh", way_to_top(plan->directory), err);
}
