/* Builds the tree on which the base's tests meet the patched source. */
#include "front/gate/gate.h"
#include "front/layers/layer.h"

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

/* A file that is both test and product goes back whole, and takes the patch's code with it. That
 * is harmless only if the patched run has the base's tests anyway. */
static void check_undone(struct gate *gate, const cJSON *pinned, const struct strings *test_files)
{
    size_t edited = 0;
    json_each(file, pinned)
        edited += !json_true(file, "deleted") || !text_equal(json_text(file, "kind", ""), "tests");
    json_each(file, pinned) {
        const char *path = json_text(file, "path", "");
        if (!json_true(file, "undoes_product") ||
            (edited == 1 && !strings_contain(test_files, path)))
            continue;
        const char *message = text_format("%s counts as a test, and the product imports it, so "
                                          "the base's tests cannot be run on its change",
                                          path);
        gate_report(gate, (struct finding){.code = "unchecked", .message = message, .path = path});
    }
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
        pinning->lints |= json_true(file, "lints");
        const char *path = json_text(file, "path", "");
        bool tests = text_equal(json_text(file, "kind", ""), "tests");
        strings_add(tests ? &pinning->tests : &pinning->runner, path);
        if (json_true(file, "deleted") && !layer_delete(job.collect, path, err))
            return false;
    }
    check_undone(gate, json_get(reply, "pinned"), &test_files);
    struct strings replaced = json_strings(reply, "runner_replaced");
    strings_each(path, &replaced) {
        const char *message =
            text_format("%s replaces the test runner or one of its plugins", path);
        gate_report(gate,
                    (struct finding){.code = "config-changed", .message = message, .path = path});
    }
    return true;
}
