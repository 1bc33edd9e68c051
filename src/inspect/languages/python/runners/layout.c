/* Where a tree keeps its Python projects, modules and tests. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/languages/python/manifest.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <fnmatch.h>
#include <string.h>

/* layout.c */
static bool python_is_test_file(const char *path)
{
    const char *name = path_base(path);
    return text_ends(name, ".py") && (text_starts(name, "test") || text_ends(name, "_test.py"));
}

static bool is_among_tests(const char *path)
{
    return path_has_component(path, "tests") || path_has_component(path, "test") ||
           path_has_component(path, "testing");
}

static bool holds_python(const char *directory)
{
    struct strings files = project_files_below(directory);
    strings_each(path, &files)
        if (text_ends(path, ".py"))
            return true;
    return false;
}

static struct strings projects;
static struct map is_project;

struct strings python_projects(void)
{
    if (projects.count)
        return projects;
    strings_add(&projects, ".");
    map_put(&is_project, ".", ".");
    strings_each(path, project_files()) {
        const char *name = path_base(path);
        if (!text_is(name, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini",
                     ".pytest.ini", "pytest.toml"))
            continue;
        /* A project among tests is one of their fixtures, but tests/pytest.ini is their own. */
        const char *directory = path_parent(path);
        if (map_get(&is_project, directory) || project_is_foreign(path) ||
            !holds_python(directory) ||
            is_among_tests(strstr(name, "pytest") ? path_parent(directory) : directory))
            continue;
        strings_add(&projects, directory);
        map_put(&is_project, directory, directory);
    }
    return projects;
}

const char *python_project_of(const char *path)
{
    python_projects();
    while (!map_get(&is_project, path = path_parent(path)))
        continue;
    return path;
}

/* What its manifests say about where packages lie. */
static const char *package_places(const char *project)
{
    const char *keys =
        "?(*.)@(where|from|?(python-)source?(s)|package[-_]dir|module-root)|packages";
    return text_format(
        "%s %s %s", toml_select(json_get(manifest_read(project, "pyproject.toml"), "tool"), keys),
        toml_select(manifest_read(project, "setup.cfg"), keys),
        toml_select(manifest_read(project, "setup.py"), keys));
}

static void add_roots(struct strings *roots, const char *project)
{
    struct strings names = {0};
    struct error ignored;
    strings_add(roots, project);
    if (!directory_names(AT_FDCWD, project, &names, &ignored))
        return;
    /* An INI file gives a line, such as "= lib". */
    const char *places = package_places(project);
    strings_each(name, &names) {
        const char *directory = path_join(project, name);
        if (is_directory(directory) && !file_exists(path_join(directory, "__init__.py")) &&
            (text_equal(name, "src") || fnmatch(text_format("*[\"= ]%s\"*", name), places, 0) == 0))
            strings_add(roots, directory);
    }
}

struct strings python_roots(const char *directory)
{
    struct strings roots = {0}, all = python_projects();
    add_roots(&roots, directory);
    /* A copy of a sibling project in site-packages must not stand in for it either. */
    strings_each(project, &all)
        if (!text_equal(project, directory))
            add_roots(&roots, project);
    return roots;
}

static bool holds_tests(const char *path)
{
    bool is_package = text_equal(path_base(path), "__init__.py") && is_among_tests(path);
    const char *text = is_package || python_is_test_file(path) ? project_read(path) : NULL;
    if (!text || strstr(text, "def load_tests"))
        return text != NULL;
    return !is_package && (strstr(text, "def test") || strstr(text, "TestCase") ||
                           (is_among_tests(path) && strstr(text, "class ")));
}

struct strings python_test_files(const char *directory, const struct strings *ignored)
{
    struct strings files = {0};
    struct strings all = project_files_below(directory);
    struct map is_ignored = {0};
    strings_each(place, ignored)
        map_put(&is_ignored, place, place);
    strings_each(path, &all) {
        bool wanted = text_ends(path, ".py") && !project_is_foreign(path);
        for (const char *at = path; wanted && !text_equal(at, "."); at = path_parent(at))
            wanted = !map_get(&is_ignored, at);
        if (wanted && holds_tests(path))
            strings_add(&files, path);
    }
    return files;
}

struct strings python_foreign_tests(const char *directory)
{
    struct strings places = {0}, all = project_files_below(directory);
    strings_each(path, &all) {
        const char *place = python_is_test_file(path) ? project_foreign_root(path) : NULL;
        /* The files of one place follow each other. */
        if (place && !is_among_tests(path_below(place, directory)) &&
            !(places.count && text_equal(places.items[places.count - 1], place)))
            strings_add(&places, place);
    }
    return places;
}

bool python_has_module(const char *name)
{
    const char *file = text_format("%s.py", name);
    struct strings roots = python_roots(".");
    strings_each(root, &roots) {
        if (file_exists(path_join(root, file)) || is_directory(path_join(root, name)))
            return true;
    }
    return false;
}
