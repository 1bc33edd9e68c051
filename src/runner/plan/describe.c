#include "common/path.h"
#include "common/protocol/run_plan.h"
#include "runner/plan/plan.h"

static const char *const kind_names[] = {
    [NODE_DIRECTORY] = "generated", [NODE_TEXT] = "generated",      [NODE_LINK] = "link",
    [NODE_SYSTEM] = "system",       [NODE_DEVICE] = "device",       [NODE_SCRATCH] = "scratch",
    [NODE_PROC] = "private",        [NODE_TERMINALS] = "private",   [NODE_CGROUP] = "private",
    [NODE_SHOWN] = "shown",         [NODE_WORKSPACE] = "workspace",
};

cJSON *plan_describe(const struct plan *plan)
{
    struct run_plan shown = {.schema = RUN_PLAN_SCHEMA, .env = plan->env};
    list_each(node, &plan->nodes) {
        bool is_blanked = node->kind == NODE_DEVICE && !text_equal(node->source, node->path);
        list_push(&shown.entries,
                  (struct plan_entry){node->path, is_blanked ? "hidden" : kind_names[node->kind]});
    }
    list_each(tree, &plan->trees)
        list_each(mask, &tree->masks)
            list_push(&shown.entries, (struct plan_entry){path_join(tree->path, mask->path),
                                                          mask->content ? "cleaned" : "hidden"});
    return run_plan_write(&shown);
}
