/* The tree that proposals go into, and the suites that can run them. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/checks/tests/tests.h"
#include "inspect/frameworks/framework.h"
#include "inspect/prove/placement.h"

#include <string.h>

bool venue_load(const struct venue_request *request, struct venue *venue, struct error *err)
{
    *venue = (struct venue){.targets = request->targets, .suites = request->change.suites};
    if (!change_set_load(&request->change, &venue->changes, err))
        return false;
    struct strings files = patched_files(&venue->changes);
    strings_each(path, &files) {
        bool own = true;
        strings_each(directory, &request->foreign)
            own = own && !path_within(path, directory);
        if (own)
            strings_add(&venue->files, path);
    }
    return true;
}

bool venue_has(const struct venue *venue, const char *path)
{
    for (size_t i = 0; i < venue->changes.count; i++)
        if (path_within(venue->changes.items[i].path, path))
            return true;
    return file_exists(path) || link_target(AT_FDCWD, path);
}

enum test_language test_language_of(const char *path)
{
    const char *extension = path_extension(path);
    if (text_is(extension, ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"))
        return TESTS_JAVASCRIPT;
    if (text_equal(extension, ".go"))
        return TESTS_GO;
    return text_equal(extension, ".py") ? TESTS_PYTHON : TESTS_UNSUPPORTED;
}

bool holds_tests(const char *path, const char *text)
{
    SCOPED_SCRATCH;
    struct tests tests = tests_find(path, outline_read(path, text));
    for (size_t i = 0; i < tests.count; i++)
        if (!tests.items[i]->is_helper)
            return true;
    return false;
}

const char *go_package_of(const char *text)
{
    const char *clause = strstr(text_format("\n%s", text ? text : ""), "\npackage ");
    clause = clause ? clause + strlen("\npackage ") : "";
    return text_copy(clause, strcspn(clause, " \t\r\n;/"));
}

static bool needs_pytest(const char *text)
{
    return text && (strstr(text, "import pytest") || strstr(text, "from pytest") ||
                    strstr(text_format("\n%s", text), "\ndef test") ||
                    !(strstr(text, "unittest") || strstr(text, "self.assert")));
}

static bool can_run(const struct suite_description *suite, enum test_language language,
                    const char *text)
{
    const char *framework = suite->framework;
    const char *runner = json_text(suite->own, "runner", "other");
    if (language == TESTS_GO)
        return text_equal(framework, "go");
    if (language == TESTS_PYTHON)
        return text_equal(framework, "pytest") ||
               (text_equal(framework, "unittest") && !needs_pytest(text));
    if (text && strstr(text, "node:test"))
        return text_is(runner, "node", "borp");
    return !text_equal(runner, "other");
}

/* The innermost directory that has the manifest, or NULL. */
static const char *project_of(const struct venue *venue, const char *directory,
                              const char *manifest)
{
    for (; !patched_read(&venue->changes, path_join(directory, manifest));
         directory = path_parent(directory))
        if (text_equal(directory, "."))
            return NULL;
    return directory;
}

/* For a project with no tests of the kind, the language's usual runner. */
static bool add_suite(struct venue *venue, enum test_language language, const char *directory,
                      const char *text)
{
    if (language == TESTS_GO) {
        const char *module = project_of(venue, directory, "go.mod");
        return module && suite_add(&venue->suites, "go", module, "go", "go test ./...");
    }
    const char *name = language == TESTS_JAVASCRIPT ? "node"
                       : needs_pytest(text)         ? "pytest"
                                                    : "unittest";
    struct steps steps = steps_parse(
        language == TESTS_JAVASCRIPT ? "node --test" : text_format("python3 -m %s", name),
        &(struct step){.directory = "."});
    return suites_of_steps(&steps, NULL, &venue->suites);
}

int choose_suite(struct venue *venue, enum test_language language, const char *directory,
                 const char *text)
{
    int best = -1, count = 0;
    const char *innermost = NULL;
    const char *module = language == TESTS_GO ? project_of(venue, directory, "go.mod") : NULL;
    list_each(suite, &venue->suites) {
        const char *home = suite->directory;
        if (can_run(suite, language, text) && path_within(directory, home) &&
            (!module || text_equal(home, module)) &&
            (!innermost || !path_within(innermost, home))) {
            best = count;
            innermost = home;
        }
        count++;
    }
    return best < 0 && add_suite(venue, language, directory, text) ? count : best;
}
