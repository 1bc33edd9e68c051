#include "front/toolchains/virtualenv.h"

#include "common/files.h"
#include "common/path.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/trust.h"

#define NOT_PROVIDED "is in no toolchain that your PATH, policy or toolchain manager provides"

struct strings virtualenvs_near(const struct sandbox *sandbox, const char *directory)
{
    const char *const names[] = {".venv", "venv", "env", ".env"};
    struct strings found = {0};
    for (;; directory = path_parent(directory)) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (workspace_has(sandbox, path_join(path_join(directory, names[i]), "pyvenv.cfg")))
                strings_add(&found, path_join(path_join(directory, names[i]), "bin"));
        if (text_equal(directory, "."))
            return found;
    }
}

static bool show_interpreter(struct sandbox *sandbox, const char *source, const char *python,
                             struct exposure *exposure, struct error *err)
{
    const char *resolved = resolved_path(python);
    if (!resolved || leads_into_workspace(sandbox, python))
        return true;
    if (program_trusted(sandbox, python)) {
        installation_show_target(sandbox, python, exposure);
        return true;
    }
    if (!resolved_for_repository(sandbox, python))
        return refuse_link(source, python, NOT_PROVIDED, python, err);
    const char *prefix = path_parent(path_parent(resolved));
    return already_shown(sandbox, resolved) ||
           refuse_link(source, python, NOT_PROVIDED,
                       is_python(path_base(resolved)) ? prefix : resolved, err);
}

/* The directory itself is a link, as to one of a central collection. */
static bool show_elsewhere(struct sandbox *sandbox, const char *source, const char *prefix,
                           struct exposure *exposure, struct error *err)
{
    const char *bin = path_join(prefix, "bin");
    const char *resolved = resolved_path(prefix);
    if (!resolved || leads_into_workspace(sandbox, path_join(bin, "python")))
        return true;
    if (directory_trusted(sandbox, bin)) {
        installation_show(sandbox, path_join(bin, "python"), exposure);
        return true;
    }
    if (!already_shown(sandbox, resolved))
        return refuse_link(source, prefix, NOT_PROVIDED, prefix, err);
    return show_interpreter(sandbox, source, path_join(bin, "python"), exposure, err);
}

bool virtualenv_show(struct sandbox *sandbox, const char *bin, struct exposure *exposure,
                     bool *usable, struct error *err)
{
    const char *prefix = path_parent(bin);
    struct link_question questions[] = {
        {.path = prefix},
        {.path = path_join(bin, "python")},
        {.path = path_join(prefix, "pyvenv.cfg"), .read = true, .key = "home"},
    };
    const struct link_question *place = &questions[0], *python = &questions[1],
                               *settings = &questions[2];
    if (!links_ask(sandbox, questions, COUNT_OF(questions), err))
        return false;
    *usable = place->target && python->target && file_exists(python->target);
    if (!*usable)
        return true;
    if (!path_within(place->target, sandbox->workspace))
        return show_elsewhere(sandbox, prefix, place->target, exposure, err);
    if (!show_interpreter(sandbox, python->path, python->target, exposure, err))
        return false;
    /* Python looks for its library from here, and a venv made with --copies has no link. */
    strings_each(home, &settings->values)
        if (home[0] == '/' && path_within(python->target, sandbox->workspace))
            return show_interpreter(sandbox, settings->path,
                                    path_normalise(path_join(home, "python3")), exposure, err);
    return true;
}
