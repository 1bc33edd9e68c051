#include "front/toolchains/virtualenv.h"

#include "common/files.h"
#include "common/follow.h"
#include "common/path.h"
#include "common/secrets.h"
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

/* All that --ro has yet to name for the interpreter to work: its library, and the links to it. */
static struct strings paths_to_allow(const struct sandbox *sandbox, const char *python,
                                     const char *resolved)
{
    const char *prefix = path_parent(path_parent(resolved)), *library = path_join(prefix, "lib");
    struct strings wanted = {0}, links = {0};
    struct error refused;
    bool is_own_prefix =
        is_python(path_base(resolved)) && !directory_trusted(sandbox, path_parent(resolved));
    bool whole = is_own_prefix && mount_allowed(prefix, sandbox->policy, &refused) &&
                 !already_shown(sandbox, resolved);
    if (whole)
        strings_add(&wanted, prefix);
    else if (is_own_prefix && is_directory(library) && !already_shown(sandbox, library))
        strings_add(&wanted, library);
    bool covered = whole;
    trace_links(python, &links);
    strings_each(link, &links)
        covered = covered && path_within(link, prefix);
    if (!covered &&
        !(resolved_for_repository(sandbox, python) && (whole || already_shown(sandbox, resolved))))
        strings_add(&wanted, python);
    return wanted;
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
    struct strings wanted = paths_to_allow(sandbox, python, resolved);
    return !wanted.count || refuse_link(source, python, NOT_PROVIDED, &wanted, err);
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
        return refuse_link(source, prefix, NOT_PROVIDED, &(struct strings){&prefix, 1}, err);
    return show_interpreter(sandbox, source, path_join(bin, "python"), exposure, err);
}

bool virtualenv_show(struct sandbox *sandbox, const char *bin, struct toolchain *toolchain,
                     bool *usable, struct error *err)
{
    struct exposure *exposure = &toolchain->exposure;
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
    if (!path_within(python->target, sandbox->workspace))
        toolchain->interpreter = python->target;
    /* Python looks for its library from here, and a venv made with --copies has no link. */
    strings_each(home, &settings->values)
        if (home[0] == '/' && path_within(python->target, sandbox->workspace))
            return show_interpreter(sandbox, settings->path,
                                    path_normalise(path_join(home, "python3")), exposure, err);
    return true;
}
