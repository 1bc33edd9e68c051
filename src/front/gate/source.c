/* Has the inspector read the patch's source, before any of it runs. */
#include "common/path.h"
#include "common/protocol/change.h"
#include "front/gate/gate.h"
#include "front/toolchains/toolchain.h"

cJSON *gate_change_request(const struct gate *gate, struct job *job)
{
    static const char *const statuses[] = {"added", "modified", "deleted"};
    cJSON *request = cJSON_CreateObject(), *changes = json_array_at(request, "changes");
    for (size_t i = 0; i < gate->subject.changes.count; i++) {
        cJSON *change = json_push_object(changes);
        json_set_text(change, "path", gate->subject.changes.items[i].path);
        json_set_text(change, "status", statuses[gate->subject.changes.items[i].status]);
    }
    json_set_text(request, "patch_layer", gate->subject.patch_layer);
    json_set(request, "config", json_copy(gate->project.config));
    json_set(request, "suites", suites_as_json(gate->project.suites));
    *job = (struct job){.layers = tree_stack(&gate->base)};
    /* Shown itself, the layer would have a file such as .envrc hidden at its top. */
    strings_add(&job->exposure.ro, path_parent(gate->subject.patch_layer));
    return request;
}

struct strings gate_changed_code(const struct gate *gate)
{
    struct strings paths = {0};
    json_each(file, json_get(gate->source, "files"))
        if (json_first(json_get(file, "units")))
            strings_add(&paths, json_text(file, "path", ""));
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
static bool show_pythons(struct gate *gate, struct job *job, cJSON *request, struct error *err)
{
    struct strings executables = {0};
    for (size_t i = 0; gate->base.suites && i < gate->project.suites.count; i++) {
        const struct suite *suite = &gate->base.suites[i];
        const char *python = suite->executable;
        if (!python || !text_starts(path_base(python), "python"))
            continue;
        if (python[0] != '/')
            python = path_normalise(path_join(suite->description->directory, python));
        strings_add_unique(&executables, python);
        strings_extend(&job->exposure.ro, &suite->exposure.ro);
    }
    struct toolchains installed = {0};
    if (!executables.count && !toolchains_find(&gate->sandbox, "python3", ".", &installed, err))
        return false;
    for (size_t i = 0; i < installed.count; i++) {
        strings_add(&executables, installed.items[i].executable);
        strings_extend(&job->exposure.ro, &installed.items[i].exposure.ro);
    }
    json_set_strings(request, "pythons", &executables);
    return true;
}

bool check_source(struct gate *gate, struct error *err)
{
    struct job job;
    cJSON *request = gate_change_request(gate, &job);
    const cJSON *danger = json_get(gate->sandbox.policy, "danger");
    json_set(request, "danger", json_copy(danger));
    struct strings rule_paths = json_strings(danger, "rules");
    strings_extend(&job.exposure.ro, &rule_paths);
    if (changes_python(&gate->subject.changes) && !show_pythons(gate, &job, request, err))
        return false;
    if (!inspect(&gate->sandbox, &job, "source", request, &gate->source, err))
        return false;
    json_each(found, json_get(gate->source, "findings"))
        gate_report(gate, (struct finding){.code = json_text(found, "code", "unchecked"),
                                           .message = json_text(found, "message", ""),
                                           .detail = json_text(found, "detail", NULL),
                                           .path = json_text(found, "path", NULL),
                                           .line = json_int(found, "line", 0),
                                           .test = json_text(found, "test", NULL),
                                           .rule = json_text(found, "rule", NULL),
                                           .class = json_text(found, "class", NULL),
                                           .hint = json_text(found, "hint", NULL),
                                           .mild = json_true(found, "mild")});
    return true;
}

bool describe_diff(struct gate *gate, struct error *err)
{
    struct job job;
    cJSON *request = gate_change_request(gate, &job), *reply = NULL;
    if (!inspect(&gate->sandbox, &job, "diff", request, &reply, err))
        return false;
    json_set(gate->extras, "diff", json_copy(json_get(reply, "diff")));
    return true;
}
