/* The pin verb: the base's version of everything in the patch that takes part in judging it. */
#include "common/files.h"
#include "common/path.h"
#include "common/protocol/change.h"
#include "inspect/frameworks/frameworks.h"
#include "inspect/steps/run.h"
#include "inspect/verbs.h"

#include <string.h>
#include <unistd.h>

static enum pin_kind kind_of_role(enum file_role role)
{
    if (role == ROLE_RUNNER)
        return PIN_RUNNER;
    return role_is_testing(role) ? PIN_TESTS : PIN_NOTHING;
}

static bool decide(const cJSON *request, const struct change_set *changes,
                   const struct changed_file *file, bool holds_tests, struct pin *pin,
                   struct error *err)
{
    *pin = (struct pin){.kind = holds_tests ? PIN_TESTS : kind_of_role(file->role)};
    struct suite_description_list suites = suites_in_json(request);
    list_each(suite, &suites) {
        const struct framework *framework = NULL;
        if (!framework_of(suite, &framework, err))
            return false;
        if (framework->pin)
            framework->pin(suite, changes, file, pin);
    }
    list_each(suite, &suites)
        steps_pin(suite, file, pin);
    const struct file_version *after = &file->after;
    if (pin->text && after->exists && after->length == strlen(pin->text) &&
        text_equal(pin->text, after->text))
        pin->kind = PIN_NOTHING;
    return true;
}

/* Copies from the tree and not from memory, because test data may be of any size. */
static bool restore(const char *out, const struct changed_file *file, struct error *err)
{
    SCOPED_FD root = open(out, O_PATH | O_DIRECTORY | O_CLOEXEC);
    SCOPED_FD parent = open_parent_beneath(root, file->path, true);
    const char *name = path_base(file->path);
    if (file->before.is_link)
        return symlinkat(file->before.text, parent, name) == 0 ||
               fail_errno(err, "cannot pin %s", file->path);
    SCOPED_FD from = open(file->path, O_RDONLY | O_CLOEXEC);
    SCOPED_FD to = open_beneath(parent, name, O_WRONLY | O_CREAT | O_EXCL,
                                file->before.executable ? 0755 : 0644);
    return (from >= 0 && to >= 0 && copy_fd(from, to)) ||
           fail_errno(err, "cannot pin %s", file->path);
}

static bool write_pinned(const char *out, const struct changed_file *file, const struct pin *pin,
                         cJSON *reply, struct error *err)
{
    cJSON *entry = json_push_object(json_array_at(reply, "pinned"));
    json_set_text(entry, "path", file->path);
    json_set_text(entry, "kind", pin->kind == PIN_TESTS ? "tests" : "runner");
    json_set_bool(entry, "undoes_product",
                  pin->kind == PIN_TESTS && !pin->text && file->base_imports_it);
    json_set_bool(entry, "builds", pin->builds);
    json_set_bool(entry, "lints", pin->lints);
    json_set_bool(entry, "deleted", !pin->text && !file->before.exists);
    if (pin->text)
        return file_write_beneath(out, file->path, pin->text, strlen(pin->text),
                                  file->after.executable ? 0755 : 0644, err);
    return !file->before.exists || restore(out, file, err);
}

bool verb_pin(const cJSON *request, cJSON *reply, struct error *err)
{
    struct change_set changes;
    if (!change_set_load(request, &changes, err))
        return false;
    struct strings test_files = json_strings(request, "test_files");
    for (size_t i = 0; i < changes.count; i++) {
        const struct changed_file *file = &changes.items[i];
        struct pin pin;
        if (!decide(request, &changes, file, strings_contain(&test_files, file->path), &pin, err))
            return false;
        if (pin.replaces_runner)
            json_push(json_array_at(reply, "runner_replaced"), cJSON_CreateString(file->path));
        if (pin.kind != PIN_NOTHING &&
            !write_pinned(json_text(request, "out", ""), file, &pin, reply, err))
            return false;
    }
    return true;
}
