/* Where a tree keeps its Python projects, modules and tests. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/python/python.h"
#include "inspect/project/index.h"

#include <string.h>

static bool is_foreign(const char *path)
{
    struct strings parts = text_split(path_parent(path), '/');
    strings_each(part, &parts) {
        if (text_is(part, "vendor", "_vendor", "vendored", "third_party", "third-party", "external",
                    "fixtures", "testdata", "test_data", "examples", "example", "samples", "demo",
                    "templates", "docs", "doc", "bench", "benchmarks", "site-packages") ||
            (part[0] == '.' && part[1]) || strstr(part, "{{"))
            return true;
    }
    return false;
}

bool python_is_test_file(const char *path)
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

struct strings python_projects(void)
{
    struct strings projects = {0};
    strings_add(&projects, ".");
    strings_each(path, project_files()) {
        const char *name = path_base(path);
        if (!text_is(name, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini",
                     ".pytest.ini", "pytest.toml"))
            continue;
        /* A project among tests is one of their fixtures, but tests/pytest.ini is their own. */
        const char *directory = path_parent(path);
        if (!is_foreign(path) && holds_python(directory) &&
            !is_among_tests(strstr(name, "pytest") ? path_parent(directory) : directory))
            strings_add_unique(&projects, directory);
    }
    return projects;
}

const char *python_project_of(const struct strings *projects, const char *path)
{
    const char *directory = path_parent(path);
    while (!text_equal(directory, ".") && !strings_contain(projects, directory))
        directory = path_parent(directory);
    return directory;
}

static bool manifest_names(const char *project, const char *directory)
{
    static const char *const manifests[] = {"pyproject.toml", "setup.py", "setup.cfg"};
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        const char *text = project_read(path_join(project, manifests[i]));
        struct strings lines = text_split(text ? text : "", '\n');
        strings_each(line, &lines) {
            bool places_packages = strstr(line, "package") || strstr(line, "where") ||
                                   strstr(line, "from =") || strstr(line, "source =") ||
                                   strstr(line, "\"\" =") || text_trim(line)[0] == '=';
            if (places_packages && (strstr(line, text_format("\"%s\"", directory)) ||
                                    strstr(line, text_format("'%s'", directory)) ||
                                    text_ends(line, text_format("= %s", directory)) ||
                                    text_ends(line, text_format("=%s", directory))))
                return true;
        }
    }
    return false;
}

static void add_roots(struct strings *roots, const char *project)
{
    struct strings names = {0};
    struct error ignored;
    strings_add_unique(roots, project);
    if (!directory_names(AT_FDCWD, project, &names, &ignored))
        return;
    strings_each(name, &names) {
        const char *directory = path_join(project, name);
        if (is_directory(directory) && !file_exists(path_join(directory, "__init__.py")) &&
            (text_equal(name, "src") || manifest_names(project, name)))
            strings_add_unique(roots, directory);
    }
}

struct strings python_roots(const char *directory)
{
    struct strings roots = {0}, projects = python_projects();
    add_roots(&roots, directory);
    /* A copy of a sibling project in site-packages must not stand in for it either. */
    strings_each(project, &projects)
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

struct strings python_test_files(const cJSON *suite)
{
    const char *directory = json_text(suite, "directory", ".");
    struct strings files = {0}, ignored = json_strings(suite, "ignored");
    strings_each(path, project_files()) {
        const char *below = text_ends(path, ".py") ? path_below(path, directory) : NULL;
        bool wanted = below && holds_tests(path) && !is_foreign(below);
        strings_each(other, &ignored)
            wanted = wanted && !path_within(path, other);
        if (wanted)
            strings_add(&files, path);
    }
    return files;
}

struct strings python_foreign_tests(const char *directory)
{
    struct strings places = {0};
    strings_each(path, project_files()) {
        const char *below = python_is_test_file(path) ? path_below(path, directory) : NULL;
        if (!below || !is_foreign(below))
            continue;
        while (is_foreign(path_parent(below)))
            below = path_parent(below);
        if (!is_among_tests(path_parent(below)))
            strings_add_unique(&places, path_join(directory, path_parent(below)));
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
