#include "front/toolchains/toolchain.h"

#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "common/secrets.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/managers.h"
#include "front/toolchains/trust.h"
#include "front/toolchains/virtualenv.h"

#include <string.h>
#include <sys/stat.h>

#define LONGEST_INTERPRETER_CHAIN 4

/* One search for a program. */
struct search {
    struct sandbox *sandbox;
    const char *directory;
    bool best_only;
    int depth; /* of scripts that name their interpreter */
    struct toolchains found;
    struct strings seen;
};

static bool find(struct search *search, const char *name, struct error *err);

static bool satisfied(const struct search *search)
{
    return search->best_only && search->found.count > 0;
}

static bool is_new(struct search *search, const char *identity)
{
    if (strings_contain(&search->seen, identity))
        return false;
    strings_add(&search->seen, identity);
    return true;
}

/* Whatever is found from here on would stand in for the project's choice. */
static void note_choice(struct search *search, const char *choice)
{
    if (search->found.choice)
        return;
    search->found.choice = choice;
    search->found.allowed = search->found.count;
}

static void add(struct search *search, struct toolchain toolchain, const char *program)
{
    struct strings system = text_split(SYSTEM_PATH, ':');
    struct exposure whole = {0};
    if (!strings_contain(&system, path_parent(program)))
        strings_add(&whole.path, path_parent(program));
    exposure_add(&whole, &toolchain.exposure);
    toolchain.exposure = whole;
    toolchain.fingerprint = installation_fingerprint(program, &whole);
    list_push(&search->found, toolchain);
}

static bool show_interpreter(const struct search *search, const char *program,
                             struct exposure *exposure, struct error *err)
{
    const char *interpreter = installation_interpreter(program);
    if (interpreter && interpreter[0] == '/' && !leads_into_workspace(search->sandbox, interpreter))
        installation_show(search->sandbox, interpreter, exposure);
    if (!interpreter || strchr(interpreter, '/') || search->depth == LONGEST_INTERPRETER_CHAIN)
        return true;
    struct search inner = {search->sandbox, search->directory, true, .depth = search->depth + 1};
    if (!find(&inner, interpreter, err))
        return false;
    if (inner.found.count)
        exposure_add(exposure, &inner.found.items[0].exposure);
    return true;
}

static bool add_installed(struct search *search, const char *program, struct error *err)
{
    /* Two virtualenvs share an interpreter, and still differ. */
    const char *bin = resolved_path(path_parent(program)), *resolved = resolved_path(program);
    struct error refused;
    if (!bin || !resolved || satisfied(search) ||
        (!in_userland(resolved) && !mount_allowed(resolved, search->sandbox->policy, &refused)) ||
        !is_new(search, file_exists(path_join(bin, "../pyvenv.cfg")) ? bin : resolved))
        return true;
    struct exposure exposure = {0};
    installation_show(search->sandbox, program, &exposure);
    if (!show_interpreter(search, program, &exposure, err))
        return false;
    add(search, (struct toolchain){program, .exposure = exposure}, program);
    return true;
}

static bool add_all_installed(struct search *search, const struct strings *programs,
                              struct error *err)
{
    strings_each(program, programs)
        if (!leads_into_workspace(search->sandbox, program) && !add_installed(search, program, err))
            return false;
    return true;
}

/* `path` is relative to the workspace. */
static bool add_own(struct search *search, const char *path, struct error *err)
{
    struct sandbox *sandbox = search->sandbox;
    const char *bin = path_parent(path), *program = path_join(sandbox->workspace, path);
    if (satisfied(search) || !workspace_has(sandbox, path) || !is_new(search, path))
        return true;
    struct toolchain own = {.executable = path};
    bool usable = true;
    if (workspace_has(sandbox, path_join(path_parent(bin), "pyvenv.cfg")) &&
        !virtualenv_show(sandbox, bin, &own, &usable, err))
        return false;
    if (usable)
        add(search, own, program);
    return true;
}

static bool add_from(struct search *search, const char *program, struct error *err)
{
    struct sandbox *sandbox = search->sandbox;
    const char *rootfs = sandbox->options.run.rootfs;
    const char *own = file_exists(program) ? leads_into_workspace(sandbox, program) : NULL;
    if (own)
        return add_own(search, own, err);
    if (rootfs && in_userland(program)) {
        const char *inside = text_format("%s%s", rootfs, program);
        struct stat status;
        struct toolchain toolchain = {.executable = program};
        toolchain.fingerprint = installation_fingerprint(inside, &toolchain.exposure);
        if (lstat(inside, &status) == 0 && is_new(search, program))
            list_push(&search->found, toolchain);
        return true;
    }
    struct resolution resolution = {0};
    if (is_program(program) &&
        !managers_resolve(sandbox, program, search->directory, &resolution, err))
        return false;
    if (!add_all_installed(search, &resolution.chosen, err))
        return false;
    note_choice(search, resolution.choice);
    return add_all_installed(search, &resolution.others, err);
}

static bool find_by_path(struct search *search, const char *name, struct error *err)
{
    struct sandbox *sandbox = search->sandbox;
    const char *from = path_join(sandbox->workspace, search->directory);
    const char *program = path_normalise(name[0] == '/' ? name : path_join(from, name));
    if (path_within(program, sandbox->workspace)) {
        /* A script of the project's needs no place on PATH; a virtualenv's program does. */
        bool in_virtualenv =
            file_exists(path_join(path_parent(path_parent(program)), "pyvenv.cfg"));
        return !in_virtualenv || add_from(search, program, err);
    }
    return !is_program(program) || !directory_trusted(sandbox, path_parent(program)) ||
           add_from(search, program, err);
}

static bool find(struct search *search, const char *name, struct error *err)
{
    if (strchr(name, '/'))
        return find_by_path(search, name, err);
    if (!path_is_plain(name))
        return true;
    struct strings virtualenvs = virtualenvs_near(search->sandbox, search->directory);
    strings_each(bin, &virtualenvs) {
        if (!add_own(search, path_join(bin, name), err))
            return false;
        const char *own = text_format("the project's virtualenv %s", path_parent(bin));
        if (text_is(name, "python", "python3"))
            note_choice(search,
                        search->found.count
                            ? own
                            : text_format("%s has no %s that works; make it again, or remove it",
                                          own, name));
    }
    struct strings path = search_path(search->sandbox);
    strings_each(bin, &path)
        if (!satisfied(search) && !add_from(search, path_join(bin, name), err))
            return false;
    return true;
}

static bool search_for(struct sandbox *sandbox, const char *name, const char *directory,
                       bool best_only, struct toolchains *found, struct error *err)
{
    struct search search = {sandbox, directory && path_is_plain(directory) ? directory : ".",
                            .best_only = best_only};
    bool searched = find(&search, name, err);
    *found = search.found;
    /* A command that gives a path makes its own choice. */
    found->choice = strchr(name, '/') ? NULL : found->choice;
    found->allowed = found->choice ? found->allowed : found->count;
    facts_each(row, "environment")
        for (size_t i = 0; i < found->count && fact_matches(row->items[0], name); i++)
            strings_extend(&found->items[i].exposure.env,
                           &(struct strings){row->items + 1, row->count - 1});
    return searched;
}

bool toolchains_find(struct sandbox *sandbox, const char *name, const char *directory,
                     struct toolchains *found, struct error *err)
{
    return search_for(sandbox, name, directory, false, found, err);
}

bool toolchains_expose(struct sandbox *sandbox, const struct strings *words, const char *directory,
                       struct exposure *exposure, struct strings *fingerprints,
                       const char **lacking, struct error *err)
{
    struct strings names = with_companions(sandbox, words, directory ? directory : ".");
    strings_each(name, &names) {
        struct toolchains found;
        if (!search_for(sandbox, name, directory, true, &found, err))
            return false;
        if (lacking && found.choice && !found.allowed)
            *lacking = found.choice;
        if (!found.count)
            continue;
        exposure_add(exposure, &found.items[0].exposure);
        if (fingerprints)
            strings_add(fingerprints, found.items[0].fingerprint);
    }
    return true;
}
