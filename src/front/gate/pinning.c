/* Builds the tree on which the base's tests meet the patched source. */
#include "front/gate/gate.h"
#include "front/layers/layer.h"
#include "front/sandbox/inspect.h"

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
static void check_undone(struct gate *gate, const struct pinned_file_list *pinned,
                         const struct strings *test_files)
{
    size_t edited = 0;
    list_each(file, pinned)
        edited += !file->deleted || !text_equal(file->kind, "tests");
    list_each(file, pinned) {
        const char *path = file->path;
        if (!file->undoes_product || (edited == 1 && !strings_contain(test_files, path)))
            continue;
        const char *message = text_format(
            "%s %s, so the base's tests cannot be run on its change", path,
            text_equal(file->kind, "tests") ? "counts as a test, and the product imports it"
                                            : "is source, and a step of the command starts it");
        gate_report(gate, (struct finding){.code = "unchecked", .message = message, .path = path});
    }
}

bool make_pinning(struct gate *gate, struct trial *trial, struct error *err)
{
    struct job job;
    struct pin_request request = {.change = gate_change_request(gate, &job),
                                  .test_files =
                                      files_with_tests(&trial->base, &gate->subject.changes)};
    if (!sandbox_new_directory(&gate->sandbox, &job.collect, err))
        return false;
    request.out = job.collect;
    struct pin_reply reply;
    if (!ask_inspector(&gate->sandbox, &job, pin, &request, &reply, err))
        return false;
    struct pinning *pinning = &trial->pinning;
    pinning->tree = tree_with_layer(&gate->patched, job.collect);
    pinning->only_build_files = true;
    list_each(file, &reply.pinned) {
        pinning->only_build_files &= file->builds;
        pinning->lints |= file->lints;
        strings_add(text_equal(file->kind, "tests") ? &pinning->tests : &pinning->runner,
                    file->path);
        if (file->deleted && !layer_delete(job.collect, file->path, err))
            return false;
    }
    check_undone(gate, &reply.pinned, &request.test_files);
    strings_each(path, &reply.runner_replaced) {
        const char *message =
            text_format("%s replaces the test runner or one of its plugins", path);
        gate_report(gate,
                    (struct finding){.code = "config-changed", .message = message, .path = path});
    }
    strings_each(path, &reply.refetched) {
        const char *message = text_format(
            "%s changes what the build downloads, and the tests ran with the earlier download",
            path);
        gate_report(gate, (struct finding){.code = "unchecked", .message = message, .path = path});
    }
    return true;
}
