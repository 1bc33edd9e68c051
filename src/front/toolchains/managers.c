#include "front/toolchains/managers.h"

#include "common/files.h"
#include "common/path.h"
#include "common/values.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct version_file {
    const char *name;
    const char *key; /* NULL if each line is a version */
};

struct manager {
    const char *root_variable, *root_in_home;
    const char *versions; /* below the root */
    /* Whether this program is the manager's to resolve. */
    bool (*owns)(const char *program, const char *root);
    const char *version_variable;
    struct version_file project_files[3];
    struct version_file default_file; /* in the root, or after ~/ in the home directory */
    const char *version_prefix;       /* which a project may leave out */
    bool has_aliases;   /* such as lts/iron, which name no version that we could miss */
    bool keeps_program; /* it is a real one, and the next best choice */
};

static bool is_shim(const char *program, const char *root)
{
    return text_equal(resolved_path(path_parent(program)), resolved_path(path_join(root, "shims")));
}

static bool lies_in_root(const char *program, const char *root)
{
    return path_within(program, root);
}

static bool is_rustup_proxy(const char *program, const char *root)
{
    (void)root;
    struct stat proxy, rustup;
    return !text_equal(path_base(program), "rustup") && stat(program, &proxy) == 0 &&
           stat(path_join(path_parent(program), "rustup"), &rustup) == 0 &&
           proxy.st_ino == rustup.st_ino;
}

#define LIKE_RBENV(NAME, directory, file)                                                          \
    {                                                                                              \
        .root_variable = NAME "_ROOT", .root_in_home = (directory), .versions = "versions",        \
        .owns = is_shim, .version_variable = NAME "_VERSION", .project_files = {{.name = (file)}}, \
        .default_file = {                                                                          \
            .name = "version"                                                                      \
        }                                                                                          \
    }

static const struct manager managers[] = {
    LIKE_RBENV("PYENV", ".pyenv", ".python-version"),
    LIKE_RBENV("RBENV", ".rbenv", ".ruby-version"),
    LIKE_RBENV("NODENV", ".nodenv", ".node-version"),
    LIKE_RBENV("GOENV", ".goenv", ".go-version"),
    {.root_variable = "ASDF_DATA_DIR",
     .root_in_home = ".asdf",
     .versions = "installs",
     .owns = is_shim,
     .project_files = {{.name = ".tool-versions"}},
     .has_aliases = true,
     .default_file = {.name = "~/.tool-versions"}},
    {.root_variable = "NVM_DIR",
     .root_in_home = ".nvm",
     .versions = "versions/node",
     .owns = lies_in_root,
     .project_files = {{.name = ".nvmrc"}},
     .version_prefix = "v",
     .has_aliases = true,
     .keeps_program = true},
    {.root_variable = "RUSTUP_HOME",
     .root_in_home = ".rustup",
     .versions = "toolchains",
     .owns = is_rustup_proxy,
     .version_variable = "RUSTUP_TOOLCHAIN",
     .project_files = {{"rust-toolchain.toml", "toolchain.channel"},
                       {"rust-toolchain", "toolchain.channel"},
                       {"rust-toolchain", NULL}},
     .default_file = {"settings.toml", "default_toolchain"}},
};

/* A manager whose variable is not exported is known by its shims: /opt/pyenv/shims, say. */
static const char *root_of(const struct manager *manager, const char *bin)
{
    const char *beside = path_parent(bin);
    if (text_equal(path_base(bin), "shims") && text_ends(beside, manager->root_in_home + 1))
        return beside;
    return directory_from(manager->root_variable, manager->root_in_home);
}

static bool add_project_versions(struct sandbox *sandbox, const struct version_file *file,
                                 const char *directory, struct strings *versions,
                                 const char **source, struct error *err)
{
    while (!workspace_has(sandbox, path_join(directory, file->name))) {
        if (text_equal(directory, "."))
            return true;
        directory = path_parent(directory);
    }
    struct link_question question = {
        .path = path_join(directory, file->name), .read = true, .key = file->key};
    if (!links_ask(sandbox, &question, 1, err))
        return false;
    *source = text_format("the project's %s", question.path);
    /* A line of TOML is no version. */
    strings_each(value, &question.values)
        if (!strpbrk(value, "[="))
            strings_add(versions, value);
    return true;
}

static struct strings default_versions(const struct version_file *file, const char *root)
{
    struct buffer content;
    struct error missing;
    const char *path = text_starts(file->name, "~/") ? directory_from(NULL, file->name + 2)
                                                     : path_join(root, file->name);
    return text_values(file_read(path, MIB, &content, &missing) ? buffer_text(&content) : "",
                       file->key);
}

/* The installation of that name, or else the latest that it abbreviates; or NULL. Only names from
 * the manager's own listing get through, so a project cannot name a path. */
static const char *installed_version(const char *versions, const char *wanted)
{
    struct strings names = {0};
    struct error missing;
    directory_names(AT_FDCWD, versions, &names, &missing);
    /* asdf's lines name a tool first. */
    const char *space = strchr(wanted, ' ');
    if (space) {
        const char *first = text_copy(wanted, (size_t)(space - wanted));
        const char *tool = installed_version(versions, first);
        const char *version = text_split(text_trim(space), ' ').items[0];
        return tool && !is_directory(path_join(tool, "bin")) ? installed_version(tool, version)
                                                             : tool;
    }
    const char *best = NULL;
    strings_each(name, &names) {
        if (text_equal(name, wanted))
            return path_join(versions, name);
        if (text_starts(name, wanted) && strchr(".-", name[strlen(wanted)]) &&
            (!best || strverscmp(name, best) > 0))
            best = name;
    }
    return best ? path_join(versions, best) : NULL;
}

static const char *installation_of(const struct manager *manager, const char *root,
                                   const char *version)
{
    const char *prefix = manager->version_prefix;
    return installed_version(
        path_join(root, manager->versions),
        prefix && !text_starts(version, prefix) ? text_format("%s%s", prefix, version) : version);
}

/* Returns whether the choice is made: by a version that has the program, or by "system". */
static bool add_versions(const struct manager *manager, const char *root, const char *name,
                         const struct strings *wanted, struct strings *programs)
{
    strings_each(version, wanted) {
        if (text_equal(version, "system"))
            return true;
        const char *installed = installation_of(manager, root, version);
        const char *program = installed ? text_format("%s/bin/%s", installed, name) : NULL;
        if (program && is_program(program))
            strings_add_unique(programs, program);
    }
    return programs->count > 0;
}

/* The remedy, if a version is wanted that would have the program and is not installed. */
static const char *explain_missing(const struct manager *manager, const char *root,
                                   const char *name, const struct strings *wanted)
{
    const char *versions = path_join(root, manager->versions);
    strings_each(version, wanted) {
        const char *space = strchr(version, ' '), *number = space ? text_trim(space) : version;
        const char *tool =
            space ? installed_version(versions, text_split(version, ' ').items[0]) : NULL;
        struct strings others =
            paths_matching(tool && !is_directory(path_join(tool, "bin")) ? tool : versions,
                           text_format("*/bin/%s", name));
        if (installation_of(manager, root, version) || !others.count ||
            (manager->has_aliases && !isdigit((unsigned char)number[*number == 'v'])))
            continue;
        const char *other = path_base(path_parent(path_parent(others.items[others.count - 1])));
        return text_format("%s, which %s does not have; install it%s", text_shorten(version, 80),
                           manager->root_in_home + 1,
                           manager->version_variable
                               ? text_format(", or choose another as in %s=%s",
                                             manager->version_variable, text_shell_word(other))
                               : "");
    }
    return NULL;
}

static bool choose(struct sandbox *sandbox, const struct manager *manager, const char *program,
                   const char *directory, struct resolution *resolution, struct error *err)
{
    const char *root = root_of(manager, path_parent(program)), *name = path_base(program);
    const char *source = manager->version_variable, *forced = source ? getenv(source) : NULL;
    struct strings wanted = forced && *forced ? text_split(forced, ':') : (struct strings){0};
    for (size_t i = 0; i < COUNT_OF(manager->project_files) && !wanted.count; i++)
        if (manager->project_files[i].name &&
            !add_project_versions(sandbox, &manager->project_files[i], directory, &wanted, &source,
                                  err))
            return false;
    if (!add_versions(manager, root, name, &wanted, &resolution->chosen)) {
        const char *missing = explain_missing(manager, root, name, &wanted);
        resolution->choice = missing ? text_format("%s names %s", source, missing) : NULL;
        wanted = manager->default_file.name ? default_versions(&manager->default_file, root)
                                            : (struct strings){0};
        add_versions(manager, root, name, &wanted, &resolution->others);
    } else if (resolution->chosen.count && !strings_contain(&wanted, "system")) {
        resolution->choice = text_format("the version that %s names", source);
    }
    if (manager->keeps_program)
        strings_add(&resolution->others, program);
    return true;
}

bool managers_resolve(struct sandbox *sandbox, const char *program, const char *directory,
                      struct resolution *resolution, struct error *err)
{
    const char *bin = path_parent(program);
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (managers[i].owns(program, root_of(&managers[i], bin)))
            return choose(sandbox, &managers[i], program, directory, resolution, err);
    /* Any other shim needs its manager and its settings, which stay outside. */
    if (!text_equal(path_base(bin), "shims"))
        strings_add(&resolution->others, program);
    return true;
}

struct strings managers_directories(const struct strings *search_path)
{
    struct strings directories = {0};
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        strings_each(bin, search_path)
            strings_add_unique(&directories,
                               path_join(root_of(&managers[i], bin), managers[i].versions));
    const char *data = directory_from("XDG_DATA_HOME", ".local/share");
    strings_add_all(&directories, path_join(data, "uv/python"), path_join(data, "mise/installs"),
                    directory_from(NULL, ".conda/envs"),
                    path_join(directory_from("MAMBA_ROOT_PREFIX", "micromamba"), "envs"));
    const char *uv = directory_from("UV_PYTHON_INSTALL_DIR", NULL);
    const char *conda = directory_from("CONDA_EXE", NULL);
    if (uv)
        strings_add(&directories, uv);
    if (conda)
        strings_add_all(&directories, path_parent(conda),
                        path_join(path_parent(path_parent(conda)), "envs"));
    return directories;
}
