/* Writes what scripts/steps.sh needs to run a suite's steps. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/steps.h"
#include "inspect/project/index.h"

#include <string.h>

struct suite_step_list steps_of_run(const struct plan_request *request)
{
    struct suite_step_list steps = {0};
    bool after_runner = false;
    list_each(described, &request->suite->steps) {
        struct suite_step step = *described;
        if (step.kind == STEP_LINT)
            step.skipped |= !request->lints;
        else if (!request->checks)
            step.skipped |= after_runner || !step_prepares(step.kind);
        after_runner |= step.is_runner;
        list_push(&steps, step);
    }
    return steps;
}

/* The step as a script, whose arguments are the top of the workspace and the runner's command. */
static const char *script_of(const struct suite_step *step)
{
    struct buffer script = {0};
    buffer_format(&script, "cd \"$1\"/%s || exit\nshift\n", text_shell_word(step->directory));
    strings_each(variable, &step->variables)
        buffer_format(&script, "export %s\n", variable);
    buffer_format(&script, "%s\n", step->is_runner ? "exec \"$@\"" : step->text);
    return script.data;
}

/* Keeps copies for the script to put back: of the planted version, for those in `planted`. */
static bool keep_files(struct plan *plan, const char *name, const struct strings *paths,
                       const struct strings *planted, struct error *err)
{
    struct buffer list = {0};
    const char *written = NULL;
    strings_each(path, paths) {
        struct buffer content;
        struct error absent;
        const char *root = strings_contain(planted, path) ? plan->layer : ".";
        bool exists = file_read_beneath(root, path, LARGEST_SOURCE, &content, &absent);
        if (strchr(path, '\n') || (!exists && file_exists(path)))
            continue;
        buffer_format(&list, "%s\n", path);
        if (exists && !file_write_beneath(plan->support, text_format("steps/%s/%s", name, path),
                                          content.data, content.length, 0644, err))
            return false;
    }
    return plan_add_support(plan, text_format("steps/%s.list", name), buffer_text(&list), &written,
                            err);
}

/* The other steps must not see the planted test, and the runner must see the patch's own bytes,
 * whatever a formatter has made of them. */
static bool keep_both_trees(struct plan *plan, bool has_others, bool reformats, struct error *err)
{
    struct strings none = {0}, planted = has_others ? plan->planted_files : none;
    struct strings changed =
        strings_concat(&plan->request->planted_imports, &plan->request->coverage);
    struct strings restored = strings_concat(&planted, reformats ? &changed : &none);
    return keep_files(plan, "for-steps", &planted, &none, err) &&
           keep_files(plan, "for-runner", &restored, &planted, err);
}

bool steps_plan(struct plan *plan, struct error *err)
{
    struct suite_step_list steps = steps_of_run(plan->request);
    struct buffer order = {0};
    bool has_others = false, has_variables = false, reformats = false, after_runner = false;
    const char *path = NULL;
    for (size_t i = 0; i < steps.count; i++) {
        const struct suite_step *step = &steps.items[i];
        if (step->skipped)
            continue;
        /* Where nobody compares the steps, a failed build must fail the run. */
        bool needed = step->kind == STEP_BUILD && !step->tolerated && !plan->request->checks;
        buffer_format(&order, "%zu %s\n", i,
                      step->is_runner ? "runner"
                      : needed        ? "needed"
                                      : "step");
        if (!plan_add_support(plan, text_format("steps/%zu.sh", i), script_of(step), &path, err))
            return false;
        has_others |= !step->is_runner;
        has_variables |= step->variables.count > 0;
        reformats |= step->kind == STEP_LINT && !after_runner;
        after_runner |= step->is_runner;
    }
    if (!has_others && !has_variables)
        return true;
    const char *driver = embedded_find("src/inspect/frameworks/scripts/steps.sh")->content;
    if (!keep_both_trees(plan, has_others, reformats, err) ||
        !plan_add_support(plan, "steps/order", order.data, &path, err) ||
        !plan_add_support(plan, "steps/steps.sh", driver, &path, err))
        return false;
    struct strings wrapper = {0};
    strings_add_all(&wrapper, "sh", path, plan->request->reports, path_from(plan->directory, "."));
    plan->argv = strings_concat(&wrapper, &plan->argv);
    return true;
}
