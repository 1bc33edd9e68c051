#include "inspect/frameworks/plan.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"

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

const char *plan_add_cache(struct plan *plan)
{
    if (!plan->request->warm)
        return NULL;
    /* Every tool that searches a project passes over git's directory. A run has one of those
     * even in a linked worktree. */
    bool in_git = !link_target(AT_FDCWD, ".git") && file_exists(".git");
    const char *path = in_git ? ".git/testcell-cache" : ".testcell-cache";
    plan_delete(plan, path);
    strings_add(&plan->outputs.directories, path);
    return path_from(plan->directory, path);
}
