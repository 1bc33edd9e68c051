/* Has the inspector read the patch's source, before any of it runs. */
#include "common/path.h"
#include "common/protocol/change.h"
#include "front/gate/gate.h"
#include "front/sandbox/inspect.h"
#include "front/toolchains/toolchain.h"

struct change_request gate_change_request(const struct gate *gate, struct job *job)
{
    static const char *const statuses[] = {"added", "modified", "deleted"};
    struct change_request request = {.patch_layer = gate->subject.patch_layer,
                                     .config = gate->project.config,
                                     .suites = gate->project.suites};
    list_each(change, &gate->subject.changes)
        list_push(&request.changes, (struct changed_path){change->path, statuses[change->status]});
    *job = (struct job){.layers = tree_stack(&gate->base)};
    /* Shown itself, the layer would have a file such as .envrc hidden at its top. */
    strings_add(&job->exposure.ro, path_parent(gate->subject.patch_layer));
    return request;
}

struct strings gate_changed_code(const struct gate *gate)
{
    struct strings paths = {0};
    list_each(file, &gate->source.files)
        if (file->units.count)
            strings_add(&paths, file->path);
    return paths;
}

static bool changes_python(const struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        if (text_is(path_extension(changes->items[i].path), ".py", ".pyi", ".pyw"))
            return true;
    return false;
}

/* The closed-world check looks in the interpreters' libraries, without starting them. */
static bool show_pythons(struct gate *gate, struct job *job, struct strings *executables,
                         struct error *err)
{
    for (size_t i = 0; gate->base.suites && i < gate->project.suites.count; i++) {
        const struct suite *suite = &gate->base.suites[i];
        const char *python = suite->executable;
        if (!python || !text_starts(path_base(python), "python"))
            continue;
        if (python[0] != '/')
            python = path_normalise(path_join(suite->description->directory, python));
        strings_add_unique(executables, python);
        strings_extend(&job->exposure.ro, &suite->exposure.ro);
    }
    struct toolchains installed = {0};
    if (!executables->count && !toolchains_find(&gate->sandbox, "python3", ".", &installed, err))
        return false;
    for (size_t i = 0; i < installed.count; i++) {
        strings_add(executables, installed.items[i].executable);
        strings_extend(&job->exposure.ro, &installed.items[i].exposure.ro);
    }
    return true;
}

bool check_source(struct gate *gate, struct error *err)
{
    struct job job;
    struct source_request request = {.change = gate_change_request(gate, &job),
                                     .danger = json_get(gate->sandbox.policy, "danger")};
    struct strings rule_paths = json_strings(request.danger, "rules");
    strings_extend(&job.exposure.ro, &rule_paths);
    if (changes_python(&gate->subject.changes) && !show_pythons(gate, &job, &request.pythons, err))
        return false;
    if (!ask_inspector(&gate->sandbox, &job, source, &request, &gate->source, err))
        return false;
    list_each(found, &gate->source.findings)
        gate_report(gate, *found);
    return true;
}

bool describe_diff(struct gate *gate, struct error *err)
{
    struct job job;
    struct diff_request request = {gate_change_request(gate, &job)};
    struct diff_reply reply;
    if (!ask_inspector(&gate->sandbox, &job, diff, &request, &reply, err))
        return false;
    list_each(file, &reply.diff)
        json_push(json_array_at(gate->extras, "diff"), file_diff_write(file));
    return true;
}
