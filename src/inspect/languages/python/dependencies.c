/* pip, uv and Poetry. All fill one virtualenv, and pip stands in for either of the others where the
 * host lacks it. */
#include "common/languages.h"
#include "common/path.h"
#include "inspect/languages/python/manifest.h"
#include "inspect/languages/python/requirements.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include "common/files.h"
#include <string.h>

static bool has_virtualenv(const char *directory)
{
    const char *pattern = "{.venv,venv,.env,env}/pyvenv.cfg";
    return tree_glob(path_join(directory, pattern)).count || tree_glob(pattern).count;
}

static void list_requirements(struct install *install, const struct strings *lines)
{
    strings_each(line, lines) {
        const char *name = requirement_name(line), *rest = line + strlen(name);
        const char *options = strstr(rest, " --");
        rest = text_trim(text_copy(rest, options ? (size_t)(options - rest) : strcspn(rest, ";")));
        install_package(install, name, rest + (text_starts(rest, "==") ? 2 : 0));
    }
}

static void add_list_file(const struct requirements *wanted, const char *folder, const char *name,
                          const struct strings *lines, bool with_options)
{
    struct strings all = {0};
    if (with_options && lines->count)
        strings_extend(&all, &wanted->options);
    strings_extend(&all, lines);
    install_add(wanted->install, path_join(folder, name), strings_join(&all, "\n"), INPUT_DECLARES);
}

static void plan_root(struct requirements *wanted, const char *manager, struct strings *arguments)
{
    struct install *install = wanted->install;
    if (!wanted->plain.count && !wanted->hashed.count)
        return;
    const char *folder = text_format(INSTALL_SUPPORT "/python%zu", install->roots);
    add_list_file(wanted, folder, "hashed.txt", &wanted->hashed, true);
    add_list_file(wanted, folder, "plain.txt", &wanted->plain, true);
    add_list_file(wanted, folder, "constraints.txt", &wanted->constraints, false);
    install_add(install, path_join(folder, "projects.json"), json_print(install->projects),
                INPUT_INCIDENTAL);
    strings_add_all(&install->tools, "python3", manager);
    strings_add(&install->keep, DEPENDENCY_STORE "/python");
    struct strings words = {0};
    strings_add_all(&words, "install_python", manager, folder);
    strings_extend(&words, arguments);
    install_step(install, wanted->directory, &words, has_virtualenv(wanted->directory));
}

/* Where a locked package lies in the tree, or NULL if it comes from elsewhere. */
static const char *local_source(const cJSON *package)
{
    const cJSON *source = json_get(package, "source");
    if (text_equal(json_text(source, "type", ""), "directory"))
        return json_text(source, "url", NULL);
    return json_text(source, "editable",
                     json_text(source, "virtual", json_text(source, "directory", NULL)));
}

/* Returns the names of the tree's own packages. */
static struct strings read_lock(struct requirements *wanted, const char *name)
{
    const char *path = path_join(wanted->directory, name);
    const cJSON *locked = toml_parse(project_read_lockfile(path)),
                *packages = json_get(locked, "package");
    struct strings own = {0};
    struct map versions = {0};
    json_each(package, packages) {
        const char *called = json_text(package, "name", "");
        map_put(&versions, called,
                map_get(&versions, called) ? "" : json_text(package, "version", ""));
    }
    json_each(package, packages) {
        const char *called = json_text(package, "name", ""), *source = local_source(package);
        const char *only_version = map_get(&versions, called);
        if (source) {
            /* The version of a package in the tree changes with each release. */
            json_set(package, "version", NULL);
            const char *directory = tree_path(wanted->directory, source);
            strings_add(&own, called);
            requirements_add_project(wanted, directory, &(struct strings){0});
            install_add(wanted->install, directory ? path_join(directory, "pyproject.toml") : NULL,
                        NULL, INPUT_INCIDENTAL);
            continue;
        }
        install_package(wanted->install, called, json_text(package, "version", ""));
        if (*only_version)
            strings_add(&wanted->constraints, text_format("%s==%s", called, only_version));
    }
    install_means(wanted->install, path, toml_select(locked, "package"));
    return own;
}

/* A member of the workspace may have been asked for before it was known to be one. */
static void drop_own(struct strings *requirements, const struct strings *own)
{
    struct strings kept = {0};
    strings_each(line, requirements)
        if (!strings_contain(own, requirement_name(line)))
            strings_add(&kept, line);
    *requirements = kept;
}

static void add_each(struct strings *words, const char *option, const struct strings *values)
{
    strings_each(value, values)
        strings_add(words, text_format("%s=%s", option, value));
}

static void plan_uv(struct install *install, const char *directory)
{
    struct requirements wanted = {.install = install, .directory = directory};
    struct strings own = read_lock(&wanted, "uv.lock"), arguments = {0};
    requirements_gather(&wanted);
    drop_own(&wanted.plain, &own);
    install_add(install, path_join(directory, "pyproject.toml"), NULL, INPUT_INCIDENTAL);
    install_reads_in(install, directory, "uv.toml");
    add_each(&arguments, "--no-install-package", &own);
    add_each(&arguments, "--extra", &wanted.extras);
    add_each(&arguments, "--group", &wanted.groups);
    plan_root(&wanted, "uv", &arguments);
}

/* Poetry reads these as it loads the project, though no install depends on what they say. */
static void add_described_files(struct install *install, const char *directory, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        struct strings files = tree_glob(tree_path(directory, value->valuestring) ?: "");
        strings_each(file, &files)
            install_add(install, is_directory(file) ? NULL : file, "", INPUT_PLACEHOLDER);
    }
    json_each(part, value)
        add_described_files(install, directory, part);
}

static void plan_poetry(struct install *install, const char *directory)
{
    struct requirements wanted = {.install = install, .directory = directory};
    size_t before = install->packages.count;
    struct strings own = read_lock(&wanted, "poetry.lock"), arguments = {0};
    bool locked = install->packages.count > before;
    requirements_gather(&wanted);
    drop_own(&wanted.plain, &own);
    if (!locked)
        list_requirements(install, &wanted.plain);
    const char *keys = "tool.poetry.@(?(dev-)dependencies|group|extras|source)";
    install_means(install, path_join(directory, "pyproject.toml"),
                  locked ? "" : toml_select(manifest_read(directory, "pyproject.toml"), keys));
    const cJSON *manifest = manifest_read(directory, "pyproject.toml");
    struct strings described =
        text_words("project.license project.license-files project.readme tool.poetry.readme", " ");
    strings_each(key, &described)
        add_described_files(install, directory, toml_get(manifest, key));
    add_each(&arguments, "--extras", &wanted.extras);
    add_each(&arguments, "--with", &wanted.groups);
    plan_root(&wanted, "poetry", &arguments);
}

static void plan_pip(struct install *install, const char *directory)
{
    const cJSON *manifest = manifest_read(directory, "pyproject.toml");
    if (toml_get(manifest, "tool.poetry.dependencies")) {
        plan_poetry(install, directory);
        return;
    }
    struct requirements wanted = {.install = install, .directory = directory};
    requirements_gather(&wanted);
    list_requirements(install, &wanted.hashed);
    list_requirements(install, &wanted.plain);
    plan_root(&wanted, "pip", &(struct strings){0});
}

const struct ecosystem python_ecosystem = {
    "python",
    DEPENDENCY_STORE "/python",
    {{"uv.lock", true, plan_uv},
     {"poetry.lock", true, plan_poetry},
     {"{pyproject.toml,setup.{py,cfg},{,test/,tests/}*requirements*.txt,requirements/*.txt}", false,
      plan_pip}},
    NULL};
