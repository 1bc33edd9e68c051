/* Cargo. An install only downloads; build scripts run later, with the tests. */
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

static void add_crate(struct install *install, struct install *declared, const char *directory);

/* They may be listed at any depth, as in [target.'cfg(unix)'.dev-dependencies]. */
static void list_declared(struct install *install, struct install *declared, const char *directory,
                          const cJSON *table, bool is_list)
{
    json_each(member, cJSON_IsObject(table) ? table : NULL) {
        const char *name = member->string, *path = json_text(member, "path", NULL);
        if (!is_list && !text_equal(name, "metadata")) {
            list_declared(install, declared, directory, member,
                          text_ends(name, "dependencies") || text_equal(name, "replace") ||
                              text_equal(table->string, "patch"));
        } else if (is_list && path) {
            add_crate(install, declared, tree_path(directory, path));
            /* The version of a crate in the tree changes with each release. */
            json_set(member, "version", NULL);
        } else if (is_list && !json_get(member, "workspace")) {
            install_package(declared, name,
                            cJSON_GetStringValue(member) ?: json_text(member, "version", ""));
        }
    }
}

/* A feature of another crate may bring in more crates. */
static const char *foreign_features(const cJSON *manifest)
{
    struct strings named = {0};
    json_each(feature, json_get(manifest, "features"))
        json_each(item, feature)
            if (cJSON_IsString(item) && strchr(item->valuestring, '/'))
                strings_add(&named, item->valuestring);
    return strings_join(&named, " ");
}

/* A crate, and all that Cargo loads with it: its workspace, the members, and path dependencies. */
static void add_crate(struct install *install, struct install *declared, const char *directory)
{
    const char *path = directory ? path_join(directory, "Cargo.toml") : NULL;
    if (!path || map_get(&install->input_paths, path) || !file_exists(path))
        return;
    const cJSON *manifest = toml_parse(project_read(path)),
                *workspace = json_get(manifest, "workspace");
    size_t place = install->inputs.count;
    install_reads(install, path);
    list_declared(install, declared, directory, manifest, false);
    install->inputs.items[place].meaning = text_format(
        "%s %s", toml_select(manifest, "*dependencies|patch|replace"), foreign_features(manifest));
    struct strings members = json_strings(workspace, "members"),
                   files = project_files_below(directory);
    strings_each(pattern, &members) {
        struct strings found =
            tree_glob(tree_path(directory, path_join(pattern, "Cargo.toml")) ?: "");
        strings_each(member, &found)
            add_crate(install, declared, path_parent(member));
    }
    const char *above = workspace || text_equal(directory, ".")
                            ? NULL
                            : project_nearest(path_parent(directory), "Cargo.toml");
    const char *named = json_text(json_get(manifest, "package"), "workspace", NULL);
    add_crate(install, declared, named ? tree_path(directory, named) : above);
    /* A manifest without targets is refused. */
    strings_each(file, &files)
        if (text_ends(file, ".rs"))
            install_add(install, file, "", INPUT_PLACEHOLDER);
}

/* Cargo reads its settings from every directory above too. True if they name vendored crates. */
static bool read_settings(struct install *install, const char *directory)
{
    bool vendored = false;
    for (;; directory = path_parent(directory)) {
        install_reads_in(install, directory, ".cargo/config .cargo/config.toml");
        struct strings files = tree_glob(path_join(directory, ".cargo/config{,.toml}"));
        strings_each(file, &files)
            json_each(source, json_get(toml_parse(project_read(file)), "source"))
                vendored = vendored || json_get(source, "directory");
        if (text_equal(directory, "."))
            return vendored;
    }
}

static void plan_cargo(struct install *install, const char *directory)
{
    struct install declared = {0};
    add_crate(install, &declared, directory);
    const char *lock = path_join(directory, "Cargo.lock");
    size_t before = install->packages.count;
    const cJSON *locked = toml_parse(project_read_lockfile(lock));
    json_each(package, json_get(locked, "package"))
        if (json_get(package, "source"))
            install_package(install, json_text(package, "name", ""),
                            json_text(package, "version", ""));
        else
            package->child = NULL;
    install_means(install, lock, toml_select(locked, "package"));
    if (!declared.packages.count && install->packages.count == before)
        return;
    if (install->packages.count == before)
        strings_extend(&install->packages, &declared.packages);
    install_downloads(install, directory, "cargo", read_settings(install, directory));
    strings_add(&install->tools, "rustc");
}

const struct ecosystem rust_ecosystem = {
    "cargo",
    DEPENDENCY_STORE "/cargo",
    {{"Cargo.lock", true, plan_cargo}, {"Cargo.toml", false, plan_cargo}},
    NULL};
