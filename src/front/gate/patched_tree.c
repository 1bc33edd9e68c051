/* Readies the patched tree. It needs more than the base only if the patch changes dependencies, or
 * brings the project's first tests. */
#include "front/gate/gate.h"
#include "front/gate/unread.h"
#include "front/progress/progress.h"

static bool changes_dependencies(const struct gate *gate)
{
    for (size_t i = 0; i < gate->subject.changes.count; i++)
        if (dependencies_affected_by(&gate->base.dependencies, gate->subject.changes.items[i].path))
            return true;
    return false;
}

/* The patch's layer lies above the dependencies, and would replace their files. */
static void check_overwrites(struct gate *gate)
{
    for (size_t i = 0; i < gate->subject.changes.count; i++) {
        const char *path = gate->subject.changes.items[i].path;
        if (!dependencies_hold(&gate->patched.dependencies, path))
            continue;
        const char *message = text_format("%s lies among the installed dependencies", path);
        gate_report(gate,
                    (struct finding){.code = "patch-invalid", .message = message, .path = path});
        return;
    }
}

/* The tests still run, for they may reject the patch, but they cannot vouch for it. */
static void fall_back_on_base(struct gate *gate, const struct dependencies *wanted)
{
    gate->patched = tree_with_layer(&gate->base, gate->subject.patch_layer);
    if (text_equal(wanted->fingerprint, gate->base.dependencies.fingerprint))
        return;
    gate->patched.dependencies.fingerprint = wanted->fingerprint;
    gate->patched.dependencies.remedy = wanted->remedy;
    gate_report(
        gate,
        (struct finding){
            .code = "unchecked",
            .message = "the patch changes the dependencies, and the tests ran with the old ones",
            .hint = wanted->remedy ? text_format("run: %s", wanted->remedy) : NULL});
}

static void report_new_packages(struct gate *gate)
{
    struct strings added = {0};
    struct map known = {0};
    strings_each(package, &gate->base.dependencies.packages)
        map_put(&known, package, package);
    strings_each(package, &gate->patched.dependencies.packages)
        if (!map_get(&known, package))
            strings_add(&added, package);
    if (!added.count)
        return;
    json_set_strings(gate->extras, "new_packages", &added);
    const char *message =
        text_format("the patch brings in %s", text_shorten(strings_join(&added, ", "), 600));
    gate_report(gate, (struct finding){.code = "new-dependency", .message = message});
}

/* A program that the patch names must not bring its directory on the host into the sandbox. */
static void forget_named_tools(struct suite_description *suite)
{
    struct map named = {0};
    struct strings kept = {0};
    list_each(step, &suite->steps)
        strings_each(program, &step->programs)
            map_put(&named, program, step);
    strings_each(tool, &suite->tools)
        if (!map_get(&named, tool))
            strings_add(&kept, tool);
    suite->tools = kept;
}

bool prepare_patched_tree(struct gate *gate, struct error *err)
{
    gate->patched = tree_with_layer(&gate->base, gate->subject.patch_layer);
    struct strings layers = gate->patched.layers;
    const char *advice = gate->project.advice; /* the base's, so that a patch suggests nothing */
    if (!gate->project.suites.count) {
        cJSON *config = gate->project.config;
        if (!project_detect(&gate->sandbox, &layers, NULL, &gate->project, err))
            return false;
        gate->project.config = config;
        gate->suites_from_patch = true;
        list_each(suite, &gate->project.suites)
            forget_named_tools(suite);
    }
    if (!gate->project.suites.count)
        return fail(err, "found no tests in %s; %s", gate->sandbox.workspace, advice);
    if (gate->suites_from_patch || changes_dependencies(gate)) {
        progress("preparing the patch's dependencies");
        if (!tree_prepare(&gate->sandbox, &gate->project, &layers, &gate->patched, err))
            return fail_context(err, "with the patch");
        report_new_packages(gate);
        struct dependencies wanted = gate->patched.dependencies;
        if (wanted.incomplete && !gate->suites_from_patch)
            fall_back_on_base(gate, &wanted);
    }
    check_overwrites(gate);
    note_unread_build_files(gate);
    return true;
}

bool require_imports(const struct gate *gate, struct error *err)
{
    const struct missing_dependency *missing = gate->source.missing_dependencies.items;
    const struct dependencies *needed = &gate->patched.dependencies;
    bool just_installed = needed->fingerprint && !needed->remedy &&
                          !text_equal(needed->fingerprint, gate->base.dependencies.fingerprint);
    if (!missing || just_installed)
        return true;
    return fail(err, "%s imports %s, which is declared but not installed; %s", missing->path,
                missing->name,
                needed->remedy ? text_format("run: %s", needed->remedy)
                               : "install it where the tests' toolchain finds it");
}
