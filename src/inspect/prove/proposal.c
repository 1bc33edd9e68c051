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
static void describe_go(const struct venue *venue, const char *path, const char *text,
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
                           struct placement *entry)
{
    json_each(file, files) {
        if (is_proposed_test(file->string, file->valuestring))
            continue;
        const char *path = path_join(offset, file->string);
        if (may_accompany(venue, path))
            list_push(&entry->companions, (struct companion){file->string, path});
        else
            strings_add(&entry->refused, file->string);
    }
}

bool verb_proposal(const struct proposal_request *request, struct proposal_reply *reply,
                   struct error *err)
{
    struct venue venue;
    if (!venue_load(&request->venue, &venue, err))
        return false;
    json_each(file, request->files) {
        const char *name = file->string, *text = file->valuestring;
        if (!is_proposed_test(name, text))
            continue;
        const char *offset = strchr(name, '/') ? "." : choose_directory(&venue, name, text);
        const char *wanted = path_join(offset, name);
        int suite = choose_suite(&venue, test_language_of(name), path_parent(wanted), text);
        list_push(&reply->placed, (struct placement){.name = name, .suite = suite});
        if (suite < 0)
            continue;
        struct placement *entry = &reply->placed.items[reply->placed.count - 1];
        entry->path = choose_path(&venue, &venue.suites.items[suite], wanted, request->may_replace);
        add_companions(&venue, request->files, offset, entry);
        if (test_language_of(name) == TESTS_GO)
            describe_go(&venue, entry->path, text, entry);
    }
    reply->suites = venue.suites;
    return true;
}
