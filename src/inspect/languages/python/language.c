#include "common/files.h"
#include "common/path.h"
#include "inspect/checks/deep/operators.h"
#include "inspect/languages/python/source.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <string.h>

/* Importing a module runs every package on the way to it. */
static void add_with_packages(struct strings *paths, const char *root, const char *below)
{
    strings_add(paths, path_join(root, below));
    for (; *below && !text_equal(below, "."); below = path_parent(below))
        strings_add(paths, path_join(path_join(root, below), "__init__"));
}

/* Each name after `from X import` may be a module too. */
static void add_paths(const char *importer, const struct import *import, struct strings *paths)
{
    size_t dots = strspn(import->module, ".");
    const char *below = text_substitute(import->module + dots, ".", "/");
    struct strings above = directories_above(importer);
    for (size_t i = 0; i < above.count; i++) {
        /* A directory that is no package may be on Python's path. */
        if (dots ? i + 1 != dots
                 : i + 1 < above.count && file_exists(path_join(above.items[i], "__init__.py")))
            continue;
        add_with_packages(paths, above.items[i], below);
        if (import->member)
            add_with_packages(paths, above.items[i], path_join(below, import->member));
    }
}

static bool is_in_package(const char *path, const char *anchor)
{
    return text_ends(path, ".py") && file_exists(path_join(path_parent(anchor), "__init__.py"));
}

static const struct layout layout = {
    .runners = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml",
    .programs = "__main__.py /setup.py /manage.py",
    .declarations = "*.pyi",
    .code = ".py",
    .helpers_are_data = true,
    .test_openings = NAMES("def test", "async def test"),
    .add_paths = add_paths,
    .index = "__init__",
    .may_be_module = is_in_package,
    .modules_are_public = true,
};

const TSLanguage *tree_sitter_python(void);
extern const struct ecosystem python_ecosystem;

extern const struct framework *const python_frameworks[];

const struct language python_language = {
    .name = "python",
    .files = ".py .pyi .pyw SConstruct SConscript",
    .interpreters = "python pypy uv",
    .parser = tree_sitter_python,
    .ecosystem = &python_ecosystem,
    .grammar = &python_grammar,
    .probing = &python_probing,
    .layout = &layout,
    .tests = &python_tests,
    .names = &python_resolver,
    .frameworks = python_frameworks,
    .mutations = &(const struct spelling){"not ", "pass", "None", false},
    .recorder = &python_recorder,
    .placer = &python_placer,
};
