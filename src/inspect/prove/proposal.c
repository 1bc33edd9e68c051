/* The verb `proposal`: says where each proposed file goes. The front end writes the layers. */
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/prove/placement.h"
#include "inspect/verbs.h"

#include <string.h>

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
static void describe_go(const struct venue *venue, const char *path, const char *text, cJSON *entry)
{
    struct strings names = go_functions(text), files = {0}, hidden = {0}, tests = {0};
    const char *package = go_package_of(text);
    strings_extend(&files, project_files());
    strings_extend(&files, &venue->files);
    strings_each(other, &files)
        if (text_ends(other, "_test.go") && text_equal(path_parent(other), path_parent(path)) &&
            !text_equal(other, path) &&
            (declares_any(project_read(other), package, &names) ||
             declares_any(patched_read(&venue->changes, other), package, &names)))
            strings_add_unique(&hidden, other);
    strings_each(name, &names)
        if (text_starts(name, "Test") && !text_equal(name, "TestMain"))
            strings_add(&tests, text_format("%s::%s", path_parent(path), name));
    json_set_strings(entry, "hidden", &hidden);
    json_set_strings(entry, "tests", &tests);
}

static bool is_proposed_test(const char *name, const char *text)
{
    return test_language_of(name) &&
           (role_of(path_base(name), NULL) == ROLE_TEST || holds_tests(name, text));
}

/* It must neither replace a file of the product, nor be imported or compiled in place of one. */
static bool may_accompany(const struct venue *venue, const char *path)
{
    const cJSON *config = venue->changes.config;
    if (text_ends(path, ".go") ||
        (venue_has(venue, path) && role_of(path, config) != ROLE_TEST_DATA))
        return false;
    strings_each(other, &venue->files)
        if (test_language_of(path) && text_equal(path_base(other), path_base(path)) &&
            role_of(other, config) == ROLE_SOURCE && !text_ends(path, "__init__.py"))
            return false;
    return true;
}

/* Helpers and data keep their places relative to the test. */
static void add_companions(const struct venue *venue, const cJSON *files, const char *offset,
                           cJSON *entry)
{
    json_each(file, files) {
        if (is_proposed_test(file->string, file->valuestring))
            continue;
        const char *path = path_join(offset, file->string);
        if (may_accompany(venue, path))
            json_set_text(json_object_at(entry, "companions"), file->string, path);
        else
            json_push(json_array_at(entry, "refused"), cJSON_CreateString(file->string));
    }
}

bool verb_proposal(const cJSON *request, cJSON *reply, struct error *err)
{
    struct venue venue;
    if (!venue_load(request, &venue, err))
        return false;
    const cJSON *files = json_get(request, "files");
    json_each(file, files) {
        const char *name = file->string, *text = file->valuestring;
        if (!is_proposed_test(name, text))
            continue;
        cJSON *entry = json_object_at(json_object_at(reply, "placed"), name);
        const char *offset = strchr(name, '/') ? "." : choose_directory(&venue, name, text);
        const char *wanted = path_join(offset, name);
        int suite = choose_suite(&venue, test_language_of(name), path_parent(wanted), text);
        if (suite < 0)
            continue;
        const char *path = choose_path(&venue, &venue.suites.items[suite], wanted,
                                       json_true(request, "may_replace"));
        json_set_text(entry, "path", path);
        json_set_number(entry, "suite", suite);
        add_companions(&venue, files, offset, entry);
        if (test_language_of(name) == TESTS_GO)
            describe_go(&venue, path, text, entry);
    }
    json_set(reply, "suites", suites_as_json(venue.suites));
    return true;
}
