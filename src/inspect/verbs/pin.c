/* The pin verb: the base's version of everything in the patch that takes part in judging it. */
#include "common/files.h"
#include "common/path.h"
#include "common/protocol/change.h"
#include "inspect/frameworks/framework.h"
#include "inspect/frameworks/steps.h"
#include "inspect/verbs.h"

#include <string.h>
#include <unistd.h>

static enum pin_kind kind_of_role(enum file_role role)
{
    if (role == ROLE_RUNNER)
        return PIN_RUNNER;
    return role_is_testing(role) ? PIN_TESTS : PIN_NOTHING;
}

static bool decide(const struct change_request *request, const struct change_set *changes,
                   const struct changed_file *file, bool holds_tests, struct pin *pin,
                   struct error *err)
{
    *pin = (struct pin){.kind = holds_tests ? PIN_TESTS : kind_of_role(file->role)};
    list_each(suite, &request->suites) {
        const struct framework *framework = NULL;
        if (!framework_of(suite, &framework, err))
            return false;
        if (framework->pin)
            framework->pin(suite, changes, file, pin);
    }
    list_each(suite, &request->suites)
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
                         struct pin_reply *reply, struct error *err)
{
    bool undoes_product =
        !pin->text && (pin->kind == PIN_TESTS ? file->base_imports_it
                                              : pin->is_started && file->role == ROLE_SOURCE);
    list_push(&reply->pinned,
              (struct pinned_file){.path = file->path,
                                   .kind = pin->kind == PIN_TESTS ? "tests" : "runner",
                                   .undoes_product = undoes_product,
                                   .builds = pin->builds,
                                   .lints = pin->lints,
                                   .deleted = !pin->text && !file->before.exists});
    if (pin->text)
        return file_write_beneath(out, file->path, pin->text, strlen(pin->text),
                                  file->after.executable ? 0755 : 0644, err);
    return !file->before.exists || restore(out, file, err);
}

bool verb_pin(const struct pin_request *request, struct pin_reply *reply, struct error *err)
{
    struct change_set changes;
    if (!change_set_load(&request->change, &changes, err))
        return false;
    for (size_t i = 0; i < changes.count; i++) {
        const struct changed_file *file = &changes.items[i];
        struct pin pin;
        if (!decide(&request->change, &changes, file,
                    strings_contain(&request->test_files, file->path), &pin, err))
            return false;
        if (pin.replaces_runner)
            strings_add(&reply->runner_replaced, file->path);
        if (pin.refetches)
            strings_add(&reply->refetched, file->path);
        if (pin.kind != PIN_NOTHING && !write_pinned(request->out, file, &pin, reply, err))
            return false;
    }
    return true;
}
