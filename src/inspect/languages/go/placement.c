/* Where a proposed Go test goes. */
#include "inspect/prove/placement.h"
#include "common/path.h"
#include "inspect/project/index.h"

#include <string.h>

static const char *without_ending(const char *text, const char *ending)
{
    return text_ends(text, ending) ? text_copy(text, strlen(text) - strlen(ending)) : text;
}

static const char *collected_name(const struct suite_description *suite, const char *name,
                                  const char *serial)
{
    (void)suite;
    return text_format("%s%s_test.go", without_ending(without_extension(name), "_test"), serial);
}

static bool can_run(const struct suite_description *suite, const char *text)
{
    (void)text;
    return text_equal(suite->framework, "go");
}

static const char *usual_command(const char *text)
{
    (void)text;
    return "go test ./...";
}

/* "" if the text has no package clause. */
static const char *go_package_of(const char *text)
{
    const char *clause = strstr(text_format("\n%s", text ? text : ""), "\npackage ");
    clause = clause ? clause + strlen("\npackage ") : "";
    return text_copy(clause, strcspn(clause, " \t\r\n;/"));
}

static const char *package_tested_by(const char *text)
{
    return without_ending(go_package_of(text), "_test");
}

static void describe_home(const struct venue *venue, const struct suite_description *suite,
                          const char *path, const char *source, struct test_home *home)
{
    (void)venue, (void)suite, (void)path;
    home->package = go_package_of(source);
}

static struct strings go_functions(const char *text)
{
    struct strings names = {0};
    for (const char *at = text ? text : ""; (at = strstr(at, "\nfunc "));) {
        at += strlen("\nfunc ");
        const char *name = text_copy(at, strcspn(at, "([ \n"));
        if (*name && !text_equal(name, "init"))
            strings_add(&names, name);
    }
    return names;
}

static bool declares_any(const char *text, const char *package, const struct strings *names)
{
    struct strings own = go_functions(text);
    strings_each(name, &own)
        if (strings_contain(names, name))
            return text_equal(go_package_of(text), package);
    return false;
}

/* A package's tests are one program: names must not clash, and a panic ends them all. */
static void describe_test(const struct venue *venue, const char *path, const char *text,
                          struct placement *entry)
{
    struct strings names = go_functions(text), files = {0};
    const char *package = go_package_of(text);
    strings_extend(&files, project_files());
    strings_extend(&files, &venue->files);
    strings_each(other, &files)
        if (text_ends(other, "_test.go") && text_equal(path_parent(other), path_parent(path)) &&
            !text_equal(other, path) &&
            (declares_any(project_read(other), package, &names) ||
             declares_any(patched_read(&venue->changes, other), package, &names)))
            strings_add_unique(&entry->hidden, other);
    strings_each(name, &names)
        if (text_starts(name, "Test") && !text_equal(name, "TestMain"))
            strings_add(&entry->tests, text_format("%s::%s", path_parent(path), name));
}

const struct placer go_placer = {".go",         collected_name, can_run,
                                 usual_command, "go.mod",       package_tested_by,
                                 false,         describe_home,  describe_test};
