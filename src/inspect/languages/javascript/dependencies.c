/* npm, pnpm and Yarn. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"

#include "inspect/languages/javascript/releases.h"
#include <string.h>

static const char *const dependency_members[] = {"dependencies", "devDependencies",
                                                 "optionalDependencies", "peerDependencies", NULL};
/* An install sees no other members, so that a change to `scripts` or `jest` needs no new one, and
 * the project's own lifecycle scripts never run. */
static const char *const other_members[] = {"name",
                                            "version",
                                            "private",
                                            "workspaces",
                                            "overrides",
                                            "resolutions",
                                            "pnpm",
                                            "bin",
                                            "packageManager",
                                            "dependenciesMeta",
                                            "peerDependenciesMeta",
                                            "installConfig",
                                            "allowScripts",
                                            NULL};

/* One install at one directory, with the packages of its workspace. */
struct root {
    struct install *install;
    const char *directory;
    bool copies_local_packages;
    struct install declared; /* only its `packages`: what the manifests ask for */
};

static void add_package(struct root *root, const char *directory);

static void follow_specifier(struct root *root, const char *directory, const char *specifier)
{
    const char *colon = strchr(specifier, ':');
    bool link = text_starts(specifier, "link:") || text_starts(specifier, "portal:");
    bool file = text_starts(specifier, "file:") || text_starts(specifier, "./") ||
                text_starts(specifier, "../");
    const char *path = link || file ? tree_path(directory, colon ? colon + 1 : specifier) : NULL;
    if (!path)
        return;
    if (!is_directory(path) || (file && root->copies_local_packages))
        install_reads(root->install, path);
    if (is_directory(path))
        add_package(root, path);
}

/* A manager links a package's program only if the file exists. */
static void add_programs(struct install *install, const char *directory, const cJSON *bin)
{
    if (cJSON_IsString(bin))
        install_add(install, tree_path(directory, bin->valuestring), "", INPUT_PLACEHOLDER);
    json_each(program, bin)
        add_programs(install, directory, program);
}

static void add_package(struct root *root, const char *directory)
{
    struct install *install = root->install;
    const char *path = path_join(directory, "package.json");
    const char *modules = path_join(directory, "node_modules");
    if (map_get(&install->input_paths, path))
        return;
    strings_add(&install->keep, modules);
    cJSON *manifest = project_read_json(path), *shown = cJSON_CreateObject();
    bool top = text_equal(directory, root->directory);
    json_each(member, cJSON_IsObject(manifest) ? manifest : NULL)
        if (text_in(member->string, dependency_members) || text_in(member->string, other_members))
            json_set(shown, member->string, json_copy(member));
    if (top)
        json_set(shown, "version", NULL);
    install_add(install, path, manifest ? json_print_exact(shown) : NULL, INPUT_DECLARES);
    for (const char *const *kind = dependency_members; *kind; kind++) {
        json_each(dependency, json_get(manifest, *kind)) {
            const char *specifier = cJSON_IsString(dependency) ? dependency->valuestring : "";
            install_package(&root->declared, dependency->string, specifier);
            follow_specifier(root, directory, specifier);
        }
    }
    json_each(override, json_get(manifest, "resolutions"))
        follow_specifier(root, directory, cJSON_IsString(override) ? override->valuestring : "");
    json_each(patch, json_get(json_get(manifest, "pnpm"), "patchedDependencies"))
        install_reads(install,
                      cJSON_IsString(patch) ? tree_path(directory, patch->valuestring) : NULL);
    add_programs(install, directory, json_get(manifest, "bin"));
}

static const char *unquoted(const char *text)
{
    text += strspn(text, " '\"");
    return text_trim(text_copy(text, strcspn(text, "'\"#\r")));
}

static struct strings lines_of(const char *directory, const char *name)
{
    const char *text = project_read_lockfile(path_join(directory, name));
    return text_split(text ? text : "", '\n');
}

/* Showing a package too many does no harm, since the manager applies the patterns again. */
static void add_workspace(struct root *root, const cJSON *manifest)
{
    struct strings patterns = json_strings(manifest, "workspaces");
    struct strings nested = json_strings(json_get(manifest, "workspaces"), "packages");
    struct strings lines = lines_of(root->directory, "pnpm-workspace.yaml");
    strings_extend(&patterns, &nested);
    strings_each(line, &lines) {
        const char *item = text_trim(line), *value = strrchr(item, ' ');
        if (text_starts(item, "- "))
            strings_add(&patterns, unquoted(item + 2));
        else if (value && text_ends(unquoted(value), ".patch"))
            install_reads(root->install, tree_path(root->directory, unquoted(value)));
    }
    strings_each(pattern, &patterns) {
        const char *path = tree_path(root->directory, path_join(pattern, "package.json"));
        struct strings manifests = path ? tree_glob(path) : (struct strings){0};
        strings_each(member, &manifests)
            add_package(root, path_parent(member));
    }
}

/* A node_modules from before a dependency was declared is there, and does not suffice. */
static bool has_modules(const char *directory, const cJSON *manifest)
{
    static const char *const required[] = {"dependencies", "devDependencies"};
    if (file_exists(path_join(directory, ".pnp.cjs")))
        return true;
    for (size_t i = 0; i < COUNT_OF(required); i++)
        json_each(package, json_get(manifest, required[i]))
            if (package->string &&
                !json_get(json_get(manifest, "optionalDependencies"), package->string) &&
                !file_exists(text_format("%s/node_modules/%s", directory, package->string)))
                return false;
    return tree_glob(path_join(directory, "node_modules/*")).count > 0;
}

static void plan_root(struct install *install, const char *directory, const char *manager,
                      struct release release, size_t locked_packages)
{
    struct root root = {.install = install,
                        .directory = directory,
                        .copies_local_packages = !text_equal(manager, "npm")};
    const cJSON *manifest = project_read_json(path_join(directory, "package.json"));
    install_reads_in(install, directory, ".npmrc");
    add_package(&root, directory);
    add_workspace(&root, manifest);
    if (!root.declared.packages.count)
        return;
    if (!locked_packages)
        strings_extend(&install->packages, &root.declared.packages);
    strings_add_all(&install->tools, "node", "npm", manager);
    const char *function = text_format("install_%s", manager);
    install_step(install, directory, strings_of(function, release.package, release.fits),
                 has_modules(directory, manifest));
}

/* The lockfile of npm 6 and older nests them. */
static void list_nested(struct install *install, const cJSON *parent)
{
    json_each(package, json_get(parent, "dependencies")) {
        install_package(install, package->string, json_text(package, "version", ""));
        list_nested(install, package);
    }
}

static void read_npm_lock(struct install *install, const char *path)
{
    const char *text = project_read_lockfile(path);
    cJSON *lock = NULL;
    struct error ignored;
    if (!text || !json_parse(text, strlen(text), path, &lock, &ignored) || !cJSON_IsObject(lock)) {
        install_reads(install, path);
        return;
    }
    cJSON *packages = json_get(lock, "packages");
    if (!packages)
        list_nested(install, lock);
    json_each(package, cJSON_IsObject(packages) ? packages : NULL) {
        const char *name = NULL;
        for (const char *at = package->string; (at = strstr(at, "node_modules/"));)
            name = at += strlen("node_modules/");
        if (name && !json_true(package, "link"))
            install_package(install, json_text(package, "name", name),
                            json_text(package, "version", ""));
    }
    /* A release of the project changes nothing that it needs. */
    cJSON_DetachItemFromObjectCaseSensitive(lock, "version");
    cJSON_DetachItemFromObjectCaseSensitive(json_get(packages, ""), "version");
    install_add(install, path, json_print_exact(lock), INPUT_DECLARES);
}

/* The name in NAME@REST, where a name may itself start with @. */
static const char *name_before_version(const char *text)
{
    return *text ? text_copy(text, 1 + strcspn(text + 1, "@")) : text;
}

static void plan_pnpm(struct install *install, const char *directory)
{
    size_t before = install->packages.count;
    struct strings lines = lines_of(directory, "pnpm-lock.yaml");
    bool listing = false;
    strings_each(line, &lines) {
        if (*line && !strchr(" \r", *line))
            listing = text_starts(line, "packages:");
        if (!listing || strspn(line, " ") != 2)
            continue;
        const char *key = line + strspn(line, " '/");
        key = text_copy(key, strcspn(key, "(':"));
        const char *name = name_before_version(key);
        install_package(install, name, key + strlen(name) + (key[strlen(name)] == '@'));
    }
    install_reads_in(install, directory, "pnpm-lock.yaml pnpm-workspace.yaml .pnpmfile.cjs");
    plan_root(install, directory, "pnpm", pnpm_release(directory, &lines),
              install->packages.count - before);
}

static void plan_yarn(struct install *install, const char *directory)
{
    size_t before = install->packages.count;
    struct strings lines = lines_of(directory, "yarn.lock");
    const char *name = "";
    strings_each(line, &lines) {
        bool format = text_starts(line, "__metadata:");
        if (*line && !strchr(" #\r", *line))
            name = format || strstr(line, "@workspace:") ? "" : name_before_version(unquoted(line));
        else if (text_starts(line, "  version"))
            install_package(install, name, unquoted(strchrnul(line + 2, ' ')));
    }
    install_reads_in(install, directory,
                     "yarn.lock .yarnrc .yarnrc.yml .yarn/releases .yarn/plugins .yarn/patches");
    plan_root(install, directory, "yarn", yarn_release(directory, &lines),
              install->packages.count - before);
}

static void plan_npm(struct install *install, const char *directory)
{
    size_t before = install->packages.count;
    read_npm_lock(install, path_join(directory, "npm-shrinkwrap.json"));
    read_npm_lock(install, path_join(directory, "package-lock.json"));
    const char *named =
        json_text(project_read_json(path_join(directory, "package.json")), "packageManager", "");
    bool locked = install->packages.count > before;
    if (!locked && text_starts(named, "pnpm@"))
        plan_pnpm(install, directory);
    else if (!locked && text_starts(named, "yarn@"))
        plan_yarn(install, directory);
    else
        plan_root(install, directory, "npm", (struct release){"npm", ".*"}, locked);
}

const struct ecosystem javascript_ecosystem = {
    "node",
    "node_modules",
    {{"pnpm-{lock,workspace}.yaml", true, plan_pnpm},
     {"{package-lock,npm-shrinkwrap}.json", true, plan_npm},
     {"yarn.lock", true, plan_yarn},
     {"package.json", false, plan_npm}},
    NULL};
