/* Corrects the roles that paths suggest. A file that the product imports is part of the product,
 * though it lies among the tests or the examples, or has a name that no language claims. */
#include "common/map.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/project/changes.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/project/word_set.h"
#include "inspect/syntax/scratch.h"

#include <ctype.h>
#include <string.h>

#define MOST_FILES_SEARCHED 2000

struct candidates {
    struct changed_file **items;
    size_t count;
};

struct search {
    struct change_set *set;
    struct map by_name;        /* from what an import may call them, to candidates */
    struct word_set anchors;   /* no import reaches one from outside without one of these */
    struct candidates to_read; /* changed files of the product */
    struct map homes;          /* where unchanged files are likeliest to import a candidate */
    struct map misnamed;       /* the paths that only the name of a module makes tests */
    struct map testless;       /* by anchor, whether no tests lie there */
    struct map go_betweens;    /* from what an import may call them, to unchanged files near one */
    struct map seen;           /* the anchors whose go-betweens are known, and those reached */
    struct strings reached;    /* the go-betweens that the product imports */
};

static const char *earliest_text(const struct changed_file *file)
{
    return file->before.exists ? file->before.text : file->after.text;
}

static bool holds_tests(const struct changed_file *file)
{
    const char *const *openings = layout_of(file->path)->test_openings;
    if (file->role != ROLE_TEST || !openings)
        return false;
    for (const char *line = earliest_text(file); *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        for (size_t i = 0; openings[i]; i++)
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

static bool mentions_tests(const char *path, const struct layout *layout)
{
    SCOPED_SCRATCH;
    const char *text =
        layout_of(path) == layout && layout->test_openings ? project_read(path) : NULL;
    return text && strstr(text, layout->test_openings[0]);
}

/* As django/test is, or a test_utils.py in a package: it has the name, and no tests. */
static bool is_misnamed_module(struct search *search, const struct changed_file *file,
                               const char *anchor)
{
    const struct layout *layout = layout_of(file->path);
    if (!role_is_testing(file->role) || !layout->may_be_module ||
        !layout->may_be_module(file->path, anchor) || path_has_component(file->path, "testdata"))
        return false;
    const char *key = text_format("%p %s", (const void *)layout, anchor);
    if (!map_get(&search->testless, key)) {
        struct strings below = project_files_below(anchor);
        bool has_tests = mentions_tests(anchor, layout);
        strings_each(path, &below)
            has_tests = has_tests || mentions_tests(path, layout);
        map_put(&search->testless, key, has_tests ? "" : "yes");
    }
    return *(const char *)map_get(&search->testless, key);
}

static void add_name(struct search *search, const char *name, struct changed_file *file)
{
    if (!map_get(&search->by_name, name))
        map_put(&search->by_name, name, arena_new(struct candidates, 1));
    list_push((struct candidates *)map_get(&search->by_name, name), file);
}

static void mark_product(struct search *search, struct changed_file *file)
{
    if (!file->in_product && file->after.exists && layout_of(file->path)->add_paths)
        list_push(&search->to_read, file);
    file->in_product = true;
}

/* Whoever imports them, these are no part of the product. */
static bool is_only_for_tests(const struct changed_file *file)
{
    const struct layout *layout = layout_of(file->path);
    if (!layout->holds_only_tests || file->role == ROLE_SOURCE)
        return name_matches(path_base(file->path), layout->tests);
    SCOPED_SCRATCH;
    const struct outline *outline = outline_read(file->path, earliest_text(file));
    return outline && layout->holds_only_tests(outline);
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

static void add_go_betweens(struct search *search, const char *anchor)
{
    if (map_get(&search->seen, anchor))
        return;
    map_put(&search->seen, anchor, anchor);
    struct strings below = project_files_below(anchor);
    strings_each(path, &below) {
        if (!layout_of(path)->add_paths || change_set_find(search->set, path))
            continue;
        map_put(&search->go_betweens, path, path);
        map_put(&search->go_betweens, without_extension(path), path);
        if (text_equal(path_base(without_extension(path)), layout_of(path)->index))
            map_put(&search->go_betweens, path_parent(path), path);
    }
}

static void add_candidate(struct search *search, struct changed_file *file)
{
    const char *path = file->path, *stem = without_extension(path);
    const char *anchor = anchor_of(path, search->set->config);
    const struct layout *layout = layout_of(path);
    add_name(search, path, file);
    word_set_add(&search->anchors, path_base(anchor));
    if (file->role == ROLE_SOURCE || !layout->add_paths)
        return;
    add_name(search, stem, file);
    bool has_tests = holds_tests(file);
    /* speed_test.py may be either; tests/test_speed.py and speed.test.js are what they seem. */
    if (has_tests && (anchor != path || *path_extension(stem)))
        return;
    struct strings headers = text_split(layout->headers ?: "", ' ');
    for (size_t i = 0; anchor == path && layout->headers && i < headers.count; i++)
        add_name(search, text_format("%s%s", stem, headers.items[i]), file);
    /* To import a directory is most often to import what is in it. */
    if (anchor != path) {
        add_name(search, path_parent(path), file);
        add_go_betweens(search, anchor);
    }
    map_put(&search->homes, path_parent(anchor), anchor);
    if (has_tests || !is_misnamed_module(search, file, anchor))
        return;
    map_put(&search->misnamed, path, path);
    if (layout->modules_are_public)
        mark_product(search, file);
}

/* Parsing thousands of files is slow. One is passed over unless it names an anchor other than in
 * prose, in a call, or before a block. */
static bool may_name_an_anchor(const struct search *search, const char *text)
{
    for (const char *end = text, *word; (word = word_set_find(&search->anchors, &end));) {
        const char *gap = word, *before;
        while (gap > text && gap[-1] == ' ')
            gap--;
        for (before = gap; before > text && isalpha((unsigned char)before[-1]);)
            before--;
        bool in_prose =
            before < gap && !word_in(text_copy(before, (size_t)(gap - before)), "import from mod");
        if (!in_prose && *end != '(' && !text_starts(end, " {"))
            return true;
    }
    return false;
}

/* Those of its imports that are candidates or go-betweens. `text` is NULL for an unchanged file. */
static struct strings imports_of_note(const struct search *search, const char *path,
                                      const char *text)
{
    SCOPED_SCRATCH;
    text = text ?: project_read(path) ?: "";
    struct strings names = {0}, kept = {0};
    if (may_name_an_anchor(search, text) || role_of(path, search->set->config) != ROLE_SOURCE)
        names = imported_paths(path, text);
    SCOPED_LASTING;
    strings_each(name, &names)
        if (map_get(&search->by_name, name) || map_get(&search->go_betweens, name))
            strings_add(&kept, lasting_text(name));
    return kept;
}

/* What judged the base stays pinned: an import must not be a way to take a helper out of the pin.
 */
static void follow_imports(struct search *search, const char *path, const char *text, bool on_base)
{
    bool scaffolding = is_scaffolding(path);
    struct strings names = imports_of_note(search, path, text);
    strings_each(name, &names) {
        const char *between = map_get(&search->go_betweens, name);
        if (between && search->reached.count < MOST_FILES_SEARCHED &&
            !map_get(&search->seen, between)) {
            map_put(&search->seen, between, between);
            strings_add(&search->reached, between);
        }
        const struct candidates *files = map_get(&search->by_name, name);
        for (size_t i = 0; files && i < files->count; i++) {
            struct changed_file *file = files->items[i];
            if (scaffolding && holds_tests(file))
                continue;
            file->importer = path;
            file->base_imports_it |= on_base && !scaffolding;
            if (!layout_of(file->path)->add_paths)
                continue;
            mark_product(search, file);
            if (file->role == ROLE_AUXILIARY || !file->before.exists ||
                (on_base && map_get(&search->misnamed, file->path)))
                file->role = ROLE_SOURCE;
        }
    }
}

static void search_base(struct search *search)
{
    struct strings near = {0}, far = {0};
    for (size_t i = 0; search->homes.count && i < project_files()->count; i++) {
        const char *path = project_files()->items[i];
        struct strings *list = &far;
        for (const char *at = path; list == &far && !text_equal(at, ".");)
            list = map_get(&search->homes, at = path_parent(at)) ? &near : &far;
        if (list->count < MOST_FILES_SEARCHED && layout_of(path)->add_paths &&
            role_of(path, search->set->config) == ROLE_SOURCE)
            strings_add(list, path);
    }
    strings_extend(&near, &far);
    for (size_t i = 0; i < near.count && i < MOST_FILES_SEARCHED; i++)
        follow_imports(search, near.items[i], NULL, true);
}

void find_product(struct change_set *set)
{
    struct search search = {.set = set};
    for (size_t i = 0; i < set->count; i++) {
        struct changed_file *file = &set->items[i];
        if (file->role == ROLE_SOURCE)
            mark_product(&search, file);
        if (file->role != ROLE_RUNNER &&
            (file->role != ROLE_SOURCE ||
             !language_of(file->path, file->after.text, file->after.length)) &&
            !is_only_for_tests(file))
            add_candidate(&search, file);
    }
    search_base(&search);
    /* Either list may grow while the other is read. */
    size_t changed = 0, unchanged = 0;
    while (changed < search.to_read.count || unchanged < search.reached.count) {
        if (changed < search.to_read.count) {
            const struct changed_file *file = search.to_read.items[changed++];
            follow_imports(&search, file->path, file->after.text, false);
        } else {
            follow_imports(&search, search.reached.items[unchanged++], NULL, false);
        }
    }
}
