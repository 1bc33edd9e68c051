/* Plans a run of `go test`. */
#include "common/embedded.h"
#include "common/path.h"
#include "inspect/languages/go/runners/go.h"
#include "inspect/project/index.h"

#include <string.h>

#define SCRIPTS "src/inspect/languages/go/runners/scripts/"

static const char *package_argument(const struct plan *plan, const char *directory)
{
    const char *below =
        text_equal(directory, plan->directory) ? "." : path_below(directory, plan->directory);
    return !below || text_equal(below, ".") ? below : text_format("./%s", below);
}

/* NULL if the file may not be built here. */
static const char *package_name(const char *path)
{
    const char *text = text_format("\n%s", project_read(path) ?: "");
    const char *clause = strstr(text, "\npackage ");
    if (!clause || strstr(text, "\n//go:build") || strstr(text, "\n// +build"))
        return NULL;
    clause += strlen("\npackage ");
    return text_copy(clause, strcspn(clause, " \t\r\n;/"));
}

static bool is_selected(const struct plan *plan, const char *directory)
{
    struct strings packages = json_strings(plan->suite->own, "packages");
    strings_each(package, &packages) {
        const char *named = path_normalise(path_join(plan->directory, package));
        if (text_equal(path_base(named), "...") ? path_within(directory, path_parent(named))
                                                : text_equal(directory, named))
            return true;
    }
    return false;
}

/* Each package's tests are a program of their own, so each gets a planted test. One with a TestMain
 * does not: that often checks for leaks only if every test passed, which the planted test would
 * hide. */
static bool plant_tests(struct plan *plan, struct error *err)
{
    struct strings files = go_test_files(plan->directory),
                   flags = json_strings(plan->suite->own, "flags");
    struct map passed_over = {0};
    strings_each(flag, &flags) {
        if (text_starts(flag, "-run="))
            return true;
    }
    json_each(directory, json_get(plan->suite->own, "with_main"))
        map_put(&passed_over, directory->valuestring, directory);
    strings_each(path, &files) {
        const char *directory = path_parent(path);
        const char *name = map_get(&passed_over, directory) ? NULL : package_name(path);
        if (!name || !is_selected(plan, directory))
            continue;
        map_put(&passed_over, directory, path);
        const char *text =
            text_format("package %s%s\n\nimport \"testing\"\n\n"
                        "func TestZ%s(t *testing.T) {\n"
                        "\tif got := len(t.Name()); got != 4 {\n"
                        "\t\tt.Errorf(\"got %%d, want 4\", got)\n\t}\n}\n",
                        name, text_ends(name, "_test") ? "" : "_test", plan->request->planted_test);
        if (!plan_plant(
                plan,
                path_join(directory, text_format("zz%s_test.go", plan->request->planted_test)),
                text, err))
            return false;
        plan->planted = true;
    }
    return true;
}

static bool add_coverage(struct plan *plan, struct error *err)
{
    struct strings packages = {0};
    strings_each(path, &plan->request->coverage) {
        const char *package = package_argument(plan, path_parent(path));
        if (package && text_ends(path, ".go"))
            strings_add_unique(&packages, package);
    }
    if (!packages.count)
        return true;
    strings_add_all(&plan->argv, text_format("-coverpkg=%s", strings_join(&packages, ",")),
                    text_format("-coverprofile=%s/" GO_PROFILE, plan->request->reports));
    const char *script = NULL;
    if (!plan->request->per_test)
        return true;
    if (!plan_add_script(plan, SCRIPTS "go-each.sh", &script, err))
        return false;
    strings_add(&plan->argv, text_format("-exec=sh '%s' '%s/" GO_PROFILES_BY_TEST "'", script,
                                         plan->request->reports));
    return true;
}

/* A subtest brings its siblings along, so it is run only for want of any whole test. */
static struct strings whole_tests(const struct strings *ids)
{
    struct strings whole = {0};
    strings_each(id, ids) {
        if (!strchr(strstr(id, "::") ?: "/", '/'))
            strings_add(&whole, id);
    }
    return whole.count ? whole : *ids;
}

/* Adds the flag that picks the tests of `only` and `files`, and gives their packages. */
static struct strings select_tests(struct plan *plan)
{
    struct strings packages = {0}, names = {0};
    struct strings wanted = whole_tests(&plan->request->only);
    strings_each(id, &wanted) {
        const char *separator = strstr(id, "::");
        const char *package =
            separator ? package_argument(plan, text_copy(id, (size_t)(separator - id))) : NULL;
        if (!package)
            continue;
        strings_add_unique(&packages, package);
        strings_add_unique(&names, text_copy(separator + 2, strcspn(separator + 2, "/")));
    }
    strings_each(path, &plan->request->files) {
        const char *package = package_argument(plan, path_parent(path));
        if (!package)
            continue;
        strings_add_unique(&packages, package);
        for (const char *at = project_read(path) ?: ""; (at = strstr(at, "\nfunc ")); at++) {
            const char *name = at + strlen("\nfunc ");
            strings_add(&names, text_copy(name, strcspn(name, "([ \n")));
        }
    }
    if (!packages.count)
        return json_strings(plan->suite->own, "packages");
    if (plan->planted)
        strings_add(&names, text_format("TestZ%s", plan->request->planted_test));
    strings_add(&plan->argv, text_format("-run=^(%s)$", strings_join(&names, "|")));
    return packages;
}

/* Whether cgo is told of a header or a library that may be the project's. */
static bool names_own_c(const char *path)
{
    struct arena_mark mark = arena_mark();
    const char *text = project_read(path) ?: "";
    bool names = strstr(text, "\"C\"") &&
                 (strstr(text, "#include \"") || strstr(text, "${SRCDIR}") || strstr(text, "-I."));
    arena_rewind(mark);
    return names;
}

/* Go does not notice a change to a header outside the package that includes it. */
static bool has_headers(void)
{
    strings_each(path, project_files())
        if (!path_has_component(path, "testdata") &&
            (text_is(path_extension(path), ".h", ".hh", ".hpp", ".c") ||
             (text_ends(path, ".go") && !project_is_vendored(path) && names_own_c(path))))
            return true;
    return false;
}

/* Go's cache goes by content. Gives its path, or "" for an empty one in the sandbox's home. */
static const char *add_cache(struct plan *plan)
{
    const char *cache = has_headers() ? NULL : plan_add_cache(plan);
    if (!cache)
        return "";
    plan->outputs.costly = true;
    strings_add_all(&plan->outputs.warm_up, "sh", "-c",
                    embedded_find(SCRIPTS "warm-up.sh")->content, "warm-up",
                    plan->outputs.directories.items[0], plan->request->executable);
    return cache;
}

bool go_plan(struct plan *plan, struct error *err)
{
    const char *script = NULL;
    if (!plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "go-test.sh", &script, err) ||
        (plan->request->planted_test && !plant_tests(plan, err)))
        return false;
    struct strings flags = json_strings(plan->suite->own, "flags");
    strings_add_all(&plan->argv, "sh", script, path_join(plan->request->reports, GO_EVENTS),
                    add_cache(plan), plan->request->executable, "test", "-json", "-count=1",
                    plan->request->fail_fast ? "-failfast" : "-failfast=false");
    strings_extend(&plan->argv, &flags);
    /* Only a whole run needs vet's word. */
    if (plan->request->only.count || plan->request->fail_fast)
        strings_add(&plan->argv, "-vet=off");
    if (!add_coverage(plan, err))
        return false;
    struct strings packages = select_tests(plan);
    return go_add_packages(plan, &packages, err);
}
