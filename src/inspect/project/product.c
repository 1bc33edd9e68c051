/* Corrects the roles that paths suggest. A file that the product imports is part of the product,
 * though it lies among the tests or the examples, or has a name that no language claims. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/project/changes.h"
#include "inspect/project/imports.h"
#include "inspect/project/index.h"

#include <string.h>

#define MOST_FILES_SEARCHED 2000

struct candidates {
    struct changed_file **items;
    size_t count;
};

struct search {
    struct change_set *set;
    struct map by_name;        /* from what an import may call them, to candidates */
    struct candidates to_read; /* changed files of the product */
    struct strings homes;      /* where unchanged files are likeliest to import a candidate */
    struct map misnamed;       /* the paths that only the name of a module makes tests */
    struct map go_betweens;    /* from what an import may call them, to unchanged files near one */
    struct strings anchors;    /* where those lie */
    struct strings reached;    /* those of them that the product imports */
};

static const char *earliest_text(const struct changed_file *file)
{
    return file->before.exists ? file->before.text : file->after.text;
}

static bool holds_tests(const struct changed_file *file)
{
    if (file->role != ROLE_TEST)
        return false;
    static const char *const openings[] = {"def test",  "async def test", "func Test",
                                           "test(",     "test.",          "it(",
                                           "describe(", "await test("};
    for (const char *line = earliest_text(file); *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (text_starts(line, openings[i]))
                return true;
    }
    return false;
}

/* The outermost directory that gives the file its role, or else the file itself. */
static const char *anchor_of(const char *path, const cJSON *config)
{
    while (strchr(path, '/') && role_of(path_join(path_parent(path), "-"), config) != ROLE_SOURCE)
        path = path_parent(path);
    return path;
}

/* As django/test is, or a test_utils.py in a package: it has the name, and no tests. */
static bool is_misnamed_module(const struct changed_file *file, const char *anchor)
{
    if (text_ends(file->path, ".rs"))
        return anchor == file->path && !text_starts(path_base(anchor), "test");
    bool in_package =
        text_ends(file->path, ".py") && file_exists(path_join(path_parent(anchor), "__init__.py"));
    if (!role_is_testing(file->role) || !(in_package || text_ends(file->path, ".go")) ||
        path_has_component(file->path, "testdata"))
        return false;
    strings_each(path, project_files()) {
        const char *text =
            path_within(path, anchor) && may_have_imports(path) ? project_read(path) : NULL;
        if (text && (strstr(text, "def test") || strstr(text, "func Test")))
            return false;
    }
    return true;
}

static void add_name(struct search *search, const char *name, struct changed_file *file)
{
    if (!map_get(&search->by_name, name))
        map_put(&search->by_name, name, arena_new(struct candidates, 1));
    list_push((struct candidates *)map_get(&search->by_name, name), file);
}

static void mark_product(struct search *search, struct changed_file *file)
{
    if (!file->in_product && file->after.exists && may_have_imports(file->path))
        list_push(&search->to_read, file);
    file->in_product = true;
}

/* Whoever imports them, these are no part of the product. */
static bool is_only_for_tests(const struct changed_file *file)
{
    if (!text_ends(file->path, ".rs") || file->role == ROLE_SOURCE)
        return text_ends(file->path, "_test.go");
    const char *text = text_format("\n%s", earliest_text(file));
    return strstr(text, "\n#[test]") || strstr(text, "\n#[tokio::test") ||
           strstr(text, "\n#![cfg(test)]");
}

/* As runtests.py, setupTests.ts and a component's stories are, and latest.py is not. */
static bool is_scaffolding(const char *path)
{
    static const char *const signs[] = {"_test", "-test", "Test", "_runtest", ".stories."};
    const char *name = text_format("_%s", path_base(path));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(name, signs[i]))
            return true;
    return false;
}

static void add_candidate(struct search *search, struct changed_file *file)
{
    const char *path = file->path;
    add_name(search, path, file);
    if (file->role == ROLE_SOURCE || !may_have_imports(path))
        return;
    const char *stem = text_copy(path, (size_t)(path_extension(path) - path));
    add_name(search, stem, file);
    const char *anchor = anchor_of(path, search->set->config);
    bool has_tests = holds_tests(file);
    /* speed_test.py may be either; tests/test_speed.py and speed.test.js are what they seem. */
    if (has_tests && (anchor != path || *path_extension(stem)))
        return;
    /* C is linked, and only its header is included. */
    if (anchor == path && text_is(path_extension(path), ".c", ".cc", ".cpp", ".cxx")) {
        add_name(search, text_format("%s.h", stem), file);
        add_name(search, text_format("%s.hpp", stem), file);
    }
    /* To import a directory is most often to import what is in it. */
    if (anchor != path) {
        add_name(search, path_parent(path), file);
        strings_add_unique(&search->anchors, anchor);
    }
    strings_add_unique(&search->homes, path_parent(anchor));
    if (has_tests || !is_misnamed_module(file, anchor))
        return;
    map_put(&search->misnamed, path, path);
    if (text_ends(path, ".py"))
        mark_product(search, file);
}

/* What judged the base stays pinned: an import must not be a way to take a helper out of the pin.
 */
static void follow_imports(struct search *search, const char *path, const char *text, bool on_base)
{
    bool scaffolding = is_scaffolding(path);
    struct strings names = imported_paths(path, text);
    strings_each(name, &names) {
        const char *between = map_get(&search->go_betweens, name);
        if (between && search->reached.count < MOST_FILES_SEARCHED)
            strings_add_unique(&search->reached, between);
        const struct candidates *files = map_get(&search->by_name, name);
        for (size_t i = 0; files && i < files->count; i++) {
            struct changed_file *file = files->items[i];
            if (scaffolding && holds_tests(file))
                continue;
            file->importer = path;
            file->base_imports_it |= on_base && !scaffolding;
            if (!may_have_imports(file->path))
                continue;
            mark_product(search, file);
            if (file->role == ROLE_AUXILIARY || !file->before.exists ||
                (on_base && map_get(&search->misnamed, file->path)))
                file->role = ROLE_SOURCE;
        }
    }
}

static void find_go_betweens(struct search *search)
{
    strings_each(anchor, &search->anchors)
        strings_each(path, project_files()) {
            if (!path_within(path, anchor) || !may_have_imports(path) ||
                change_set_find(search->set, path))
                continue;
            const char *stem = text_copy(path, (size_t)(path_extension(path) - path));
            map_put(&search->go_betweens, path, path);
            map_put(&search->go_betweens, stem, path);
            if (text_equal(path_base(stem), "index"))
                map_put(&search->go_betweens, path_parent(path), path);
        }
}

static void search_base(struct search *search)
{
    struct strings near = {0}, far = {0};
    for (size_t i = 0; search->homes.count && i < project_files()->count; i++) {
        const char *path = project_files()->items[i];
        struct strings *list = &far;
        strings_each(home, &search->homes)
            list = path_within(path, home) ? &near : list;
        if (list->count < MOST_FILES_SEARCHED && may_have_imports(path) &&
            role_of(path, search->set->config) == ROLE_SOURCE)
            strings_add(list, path);
    }
    strings_extend(&near, &far);
    for (size_t i = 0; i < near.count && i < MOST_FILES_SEARCHED; i++)
        follow_imports(search, near.items[i], project_read(near.items[i]) ?: "", true);
}

void find_product(struct change_set *set)
{
    struct search search = {.set = set};
    for (size_t i = 0; i < set->count; i++) {
        struct changed_file *file = &set->items[i];
        if (file->role == ROLE_SOURCE)
            mark_product(&search, file);
        if (file->role != ROLE_RUNNER && !is_only_for_tests(file))
            add_candidate(&search, file);
    }
    find_go_betweens(&search);
    search_base(&search);
    /* Either list may grow while the other is read. */
    size_t changed = 0, unchanged = 0;
    while (changed < search.to_read.count || unchanged < search.reached.count) {
        if (changed < search.to_read.count) {
            const struct changed_file *file = search.to_read.items[changed++];
            follow_imports(&search, file->path, file->after.text, false);
        } else {
            const char *path = search.reached.items[unchanged++];
            follow_imports(&search, path, project_read(path) ?: "", false);
        }
    }
}
