/* Builds the tree on which the base's tests meet the patched source. */
#include "front/gate/gate.h"

static struct strings files_with_tests(const struct outcome *outcome, const struct changes *changes)
{
    struct map holders = {0};
    for (size_t i = 0; i < outcome->count; i++)
        if (outcome->items[i].file)
            map_put(&holders, outcome->items[i].file, outcome);
    struct strings paths = {0};
    for (size_t i = 0; i < changes->count; i++)
        if (map_get(&holders, changes->items[i].path))
            strings_add(&paths, changes->items[i].path);
    return paths;
}

bool make_pinning(struct gate *gate, struct trial *trial, struct error *err)
{
    struct job job;
    cJSON *request = gate_change_request(gate, &job), *reply = NULL;
    if (!sandbox_new_directory(&gate->sandbox, &job.collect, err))
        return false;
    struct strings test_files = files_with_tests(&trial->base, &gate->subject.changes);
    json_set_strings(request, "test_files", &test_files);
    json_set_text(request, "out", job.collect);
    if (!inspect(&gate->sandbox, &job, "pin", request, &reply, err))
        return false;
    struct pinning *pinning = &trial->pinning;
    pinning->tree = tree_with_layer(&gate->patched, job.collect);
    pinning->only_build_files = true;
    json_each(file, json_get(reply, "pinned")) {
        pinning->only_build_files &= json_true(file, "builds");
        const char *path = json_text(file, "path", "");
        bool tests = text_equal(json_text(file, "kind", ""), "tests");
        strings_add(tests ? &pinning->tests : &pinning->runner, path);
        if (json_true(file, "deleted") && !layer_delete(job.collect, path, err))
            return false;
    }
    struct strings replaced = json_strings(reply, "runner_replaced");
    strings_each(path, &replaced) {
        const char *message =
            text_format("%s replaces the test runner or one of its plugins", path);
        gate_report(gate,
                    (struct finding){.code = "config-changed", .message = message, .path = path});
    }
    return true;
}
