/* Which changed files judge a Python suite. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/python/runners/python.h"

#include <string.h>

/* The package or module that `import` would find the file under, as a path without extension. */
static const char *top_level_of(const struct change_set *changes, const char *path)
{
    const char *name = path_base(path);
    const char *top = path_join(path_parent(path), text_copy(name, strcspn(name, ".")));
    while (strchr(top, '/') && patched_read(changes, path_join(path_parent(top), "__init__.py")))
        top = path_parent(top);
    return top;
}

static bool shadows_runner(const struct change_set *changes, const struct changed_file *file)
{
    if (file->before.exists ||
        !(file->after.is_link || text_is(path_extension(file->path), ".py", ".pyc", ".so")))
        return false;
    const char *top = top_level_of(changes, file->path), *name = path_base(top);
    if (file_exists(path_join(top, "__init__.py")))
        return false;
    return text_is(name, "pytest", "_pytest", "pluggy", "iniconfig", "py", "xdist", "unittest",
                   "doctest") ||
           (text_starts(name, "pytest_") && !role_is_testing(file->role));
}

static bool is_named_plugin(const struct suite_description *suite, const char *path)
{
    struct strings plugins = json_strings(suite->own, "plugins");
    strings_each(plugin, &plugins) {
        struct strings parts = text_split(plugin, '.');
        if (path_matches(text_format("**/%s.py", strings_join(&parts, "/")), path))
            return true;
    }
    return false;
}

static bool has(const struct changed_file *file, const char *word)
{
    return strstr(file->before.text, word) || strstr(file->after.text, word);
}

/* Python, or pytest, loads these without being asked. */
static bool loads_itself(const struct changed_file *file)
{
    const char *name = path_base(file->path);
    return text_is(name, "sitecustomize.py", "usercustomize.py") ||
           (text_ends(name, ".pth") && strlen(file->after.text) == file->after.length) ||
           (text_equal(name, "entry_points.txt") && has(file, "pytest11"));
}

void python_pin(const struct suite_description *suite, const struct change_set *changes,
                const struct changed_file *file, struct pin *pin)
{
    bool is_pytest = text_equal(suite->framework, "pytest");
    bool is_django = text_equal(suite->framework, "django");
    /* The rest of a settings module is product, so it cannot go back. */
    pin->replaces_runner |= is_django && django_chooses_runner(file);
    if (shadows_runner(changes, file)) {
        *pin = (struct pin){.kind = PIN_RUNNER, .replaces_runner = true};
    } else if (loads_itself(file) || (is_django && django_is_runner(suite, file))) {
        pin->kind = PIN_RUNNER;
    } else if (text_equal(path_base(file->path), "conftest.py") ||
               is_named_plugin(suite, file->path)) {
        pin->kind = has(file, "fixture") ? PIN_TESTS : PIN_RUNNER;
    } else if (is_pytest && file->role != ROLE_TEST_DATA && pytest_pin_settings(file, pin)) {
        return;
    } else if (json_true(suite->own, "doctests") && !role_is_testing(file->role) &&
               has(file, ">>>")) {
        python_pin_doctests(file, pin);
    }
}
