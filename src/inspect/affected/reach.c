/* Follows changes through a map: from a part to the names that it binds, from a name to the parts
 * that mention it, and from any thing to the owners that used it. */
#include "common/path.h"
#include "inspect/affected/compare.h"
#include "inspect/affected/graph.h"
#include "inspect/project/layout.h"
#include "inspect/project/role.h"
#include "inspect/steps/step.h"

#include <string.h>

/* Blind tests run, but are no likelier to fail than any other. */
#define FAR 1000

static void run_whole(struct graph *graph, const char *why)
{
    graph->reach.whole = graph->reach.whole ?: why;
}

/* A file of tests that nothing imports. */
static bool is_private(const struct graph *graph, const struct mapped_file *file)
{
    return !graph_mention(graph, "", text_format("@%s", file->module)) &&
           role_of(file->path, graph->request->config) == ROLE_TEST;
}

/* Those that take the module as a whole, by its name or by a computed one. */
static void touch_holders(struct graph *graph, const struct mapped_file *file)
{
    const char *word = text_format("*%s", file->module);
    graph_touch(graph, graph_mention(graph, "", word));
    graph_touch(graph, graph_find(graph, THING_NAME, word));
}

static void bind(struct graph *graph, const struct mapped_file *file, const char *name, bool is_top)
{
    const char *key = text_format("%d %s %s", is_top, name, file->path);
    if (map_get(&graph->bound, key))
        return;
    map_put(&graph->bound, key, key);
    graph_touch(graph, graph_mention(graph, file->path, name));
    graph_touch(graph, graph_find(graph, THING_NAME, name));
    if (is_top && is_private(graph, file))
        return;
    graph_touch(graph, graph_mention(graph, "", text_format(".%s", name)));
    /* A statement that uses a member of a class is reached through that class. */
    if (!is_top)
        return;
    graph_touch(graph, graph_find(graph, ATTRIBUTE_ON_IMPORT, name));
    graph_touch(graph, graph_mention(graph, "", text_format("%s:%s", file->module, name)));
    touch_holders(graph, file);
    graph_touch(graph, graph_mention(graph, "", "*"));
    const struct node *stars = graph_mention(graph, "", text_format("%s:*", file->module));
    for (size_t i = 0; stars && i < stars->users.count; i++)
        bind(graph, stars->users.items[i]->file, name, true);
}

static void have_effect(struct graph *graph, const struct mapped_file *file,
                        const struct part *part)
{
    struct node *group = graph_find(graph, THING_OWNER, text_format("group %s", file->path));
    const struct mapped_file *known = map_get(&graph->files, file->path);
    if (part->effect == EFFECT_NONE || (known && !graph_find(graph, THING_LOADED, file->path)))
        return;
    if (part->effect == EFFECT_IN_FILE &&
        role_of(file->path, graph->request->config) == ROLE_TEST && (group || !known))
        graph_touch(graph, group);
    else
        run_whole(graph,
                  text_format("the change reaches code that runs when %s is imported", file->path));
}

/* The part may be of either version of its file. */
static void spread_part(struct graph *graph, const struct mapped_file *file,
                        const struct part *part, bool comes_or_goes)
{
    const struct part *parent = part->parent ? &file->parts.items[part->parent - 1] : NULL;
    if (part->kind == PART_BODY)
        return;
    map_put(&graph->reach.opened, file->path, file);
    bool is_top = true;
    for (const struct part *at = part; at->parent && is_top;) {
        at = &file->parts.items[at->parent - 1];
        is_top = at->kind == PART_GUARD || (part->kind == PART_TEXT && at == parent);
    }
    struct strings names = text_words(part->binds ?: "", " ");
    graph->through_class = !is_top || part->kind == PART_CLASS;
    strings_each(name, &names)
        bind(graph, file, name, is_top);
    graph->through_class = false;
    if (parent && parent->kind == PART_CLASS && part->kind != PART_TEXT &&
        (part->kind != PART_METHOD || comes_or_goes))
        graph_touch(graph, graph_find(graph, THING_PART, part_name(file->path, parent)));
}

static void spread_owner(struct graph *graph, const struct owner *owner)
{
    const char *name = owner->key + strcspn(owner->key, " ");
    name += *name == ' ';
    struct node *place = graph_find(graph, THING_PART, name);
    if (place && !place->reached.distance)
        place->through_trace = true;
    graph_touch(graph, place);
    strings_each(kept, place && place->file ? &owner->keeps : &(struct strings){0}) {
        bind(graph, place->file, kept + (*kept == '.'), false);
        graph_touch(graph, graph_find(graph, ATTRIBUTE_ON_IMPORT, kept + (*kept == '.')));
    }
}

/* Of a statement that has not changed itself. What a decorator of the project's own did is known
 * from the trace, and a statement that is handed a class works on that class or on its module. */
static void spread_effect(struct graph *graph, const struct node *node)
{
    if (node->through_trace && node->part->effect == EFFECT_IN_FILE)
        return;
    if (!node->through_class && node->part->kind != PART_CLASS) {
        have_effect(graph, node->file, node->part);
        return;
    }
    graph->through_class = true;
    graph_touch(graph, graph_find(graph, THING_OWNER, text_format("group %s", node->file->path)));
    list_each(part, &node->file->parts)
        if (part->kind == PART_BODY)
            graph_touch(graph, graph_find(graph, THING_PART, part_name(node->file->path, part)));
    /* It may bind any name that it mentions. */
    struct strings words = text_words(node->part->mentions ?: "", " ");
    strings_each(word, &words)
        if (!strpbrk(word, ".:@*"))
            bind(graph, node->file, word, true);
    touch_holders(graph, node->file);
}

static void spread(struct graph *graph)
{
    for (size_t i = 0; i < graph->queue.count; i++) {
        const struct node *node = graph->queue.items[i];
        graph->distance = node->reached.distance + 1;
        graph->through_class = node->through_class && !node->part && !node->owner;
        list_each(user, &node->users)
            graph_touch(graph, *user);
        if (node->part && node->part->effect)
            spread_effect(graph, node);
        graph->through_class = false;
        if (node->part)
            spread_part(graph, node->file, node->part, false);
        if (node->owner)
            spread_owner(graph, node->owner);
    }
    graph->queue.items = NULL;
    graph->queue.count = 0;
}

/* Up through the modules that import it, to the tests that import those. */
static void mark_importers(struct graph *graph, const char *path)
{
    const struct node *loaded = graph_find(graph, THING_LOADED, path);
    for (size_t i = 0; loaded && i < loaded->users.count; i++) {
        struct node *user = loaded->users.items[i];
        const char *key = user->owner->key;
        if (user->reached.imports)
            continue;
        user->reached.imports = true;
        if (text_starts(key, "load "))
            mark_importers(graph, text_copy(key + 5, strcspn(key + 5, "\t")));
        else if (text_starts(key, "shared "))
            list_each(needer, &user->users)
                (*needer)->reached.imports = true;
    }
}

/* A new statement has no trace, but it may call a function that is known to keep values. A new
 * class may be registered as the others are. */
static void touch_keepers(struct graph *graph, const struct part_change *change)
{
    const struct part *part = change->part;
    struct strings words =
        text_words(part->kind == PART_STATEMENT ? part->mentions ?: "" : "", " ");
    strings_each(word, &words)
        if (!text_equal(word, part->key)) /* a definition does not call itself */
            graph_touch(graph, graph_find(graph, LEADS_TO_KEEPERS, word + (*word == '.')));
    if (part->kind == PART_CLASS && change->comes_or_goes && !is_private(graph, change->file))
        graph_touch(graph, graph_find(graph, LEADS_TO_KEEPERS, "(of classes)"));
}

static void touch_parts(struct graph *graph, const struct mapped_file *before,
                        const struct mapped_file *after)
{
    struct part_changes changes = compare_parts(before, after);
    list_each(change, &changes) {
        graph_touch(graph,
                    graph_find(graph, THING_PART, part_name(change->file->path, change->part)));
        spread_part(graph, change->file, change->part, change->comes_or_goes);
        have_effect(graph, change->file, change->part);
        touch_keepers(graph, change);
    }
}

/* Whether a changed file may import this one, which no test loaded before. */
static bool is_newly_imported(const struct graph *graph, const struct mapped_file *file,
                              const struct map *new_versions)
{
    const char *word = text_format(" @%s ", file->module);
    list_each(change, &graph->request->changes) {
        const struct mapped_file *other = map_get(new_versions, change->path);
        for (size_t i = 0; other && i < other->parts.count; i++)
            if (strstr(text_format(" %s ", other->parts.items[i].mentions ?: ""), word))
                return true;
    }
    return false;
}

static void change_code(struct graph *graph, const struct changed_path *change,
                        const struct map *new_versions)
{
    const char *path = change->path;
    const struct mapped_file *before = map_get(&graph->files, path);
    const struct mapped_file *after = map_get(new_versions, path);
    bool is_deleted = text_equal(change->status, "deleted");
    if (!after && !is_deleted && (before || text_equal(change->status, "added")))
        run_whole(graph, text_format("%s cannot be parsed", path));
    if (!text_equal(change->status, "modified") && (before || after) &&
        !is_private(graph, before ?: after)) {
        graph_touch(graph, graph_mention(graph, "", text_format("@%s", (before ?: after)->module)));
        touch_holders(graph, before ?: after);
        graph_touch(graph, graph_mention(graph, "", "*"));
    }
    mark_importers(graph, path);
    /* The runner imports a new file of tests, and a package on the way to its modules. */
    bool is_found = text_equal(change->status, "added") &&
                    (role_of(path, graph->request->config) == ROLE_TEST ||
                     (after && graph_find(graph, THING_NAME, text_format("*%s", after->module))) ||
                     graph_find(graph, THING_LISTED, path_parent(path)));
    if (before || (after && (is_found || is_newly_imported(graph, after, new_versions))))
        touch_parts(graph, before, after);
}

/* Files that people and other tools read. A test that is seen to read one still runs. */
static bool is_for_others(const char *path, enum file_role role)
{
    const char *name = path_base(path);
    return role == ROLE_AUXILIARY ||
           name_matches(name,
                        "LICEN[CS]E* COPYING* AUTHORS* NOTICE* README* CHANGE* NEWS* HISTORY* "
                        "CODEOWNERS .gitignore .editorconfig .mailmap .pre-commit-*.yaml "
                        ".readthedocs.y*ml mkdocs.yml uv.lock poetry.lock MANIFEST.in *.pyi") ||
           text_is(text_copy(path, strcspn(path, "/")), ".github", ".circleci", ".gitlab-ci.yml",
                   ".vscode", ".devcontainer");
}

static bool is_built_first(const struct suite_description *suite)
{
    return suite_runs_first(suite, STEP_BUILD) || suite_runs_first(suite, STEP_OTHER);
}

static bool runner_part_changes(const struct graph *graph, const char *path)
{
    const struct mapped_file *before = map_get(&graph->files, path);
    struct mapped_file after;
    return !before || !graph->mapper->split(path, &after) || compare_parts(before, &after).count;
}

static bool is_named_as_test(const struct graph *graph, const char *path)
{
    return role_of(path, graph->request->config) == ROLE_TEST &&
           name_matches(path_base(path), "*test* *spec*");
}

static bool is_new_test(const struct graph *graph, const struct changed_path *change)
{
    return text_equal(change->status, "added") && is_named_as_test(graph, change->path);
}

static void apply_change(struct graph *graph, const struct changed_path *change,
                         const struct map *new_versions)
{
    const char *path = change->path;
    enum file_role role = role_of(path, graph->request->config);
    struct node *read = graph_find(graph, THING_READ, path);
    struct node *listed = graph_find(graph, THING_LISTED, path_parent(path));
    bool is_code = text_equal(path_extension(path), graph->mapper->extension);
    bool is_directory = text_equal(change->status, "directory");
    bool is_shared_setting = name_matches(path_base(path), graph->mapper->shared_settings);
    bool comes_or_goes = !text_equal(change->status, "modified");
    map_put(&graph->reach.opened, path, path);
    graph_touch(graph, read);
    graph_touch(graph, graph_find(graph, THING_PROBED, any_file_in(path_parent(path))));
    /* Whoever asks about a file learns its size too. What is split is judged by its parts. */
    if (comes_or_goes || !(is_code || is_shared_setting))
        graph_touch(graph, graph_find(graph, THING_PROBED, path));
    if (comes_or_goes) {
        graph_touch(graph, listed);
        graph_touch(graph, graph_find(graph, THING_LISTED, path));
    }
    if (is_code)
        change_code(graph, change, new_versions);
    if (is_directory)
        return;
    if (role != ROLE_TEST && is_built_first(graph->request->suite))
        run_whole(graph, text_format("a step before the tests may build from %s", path));
    else if (is_for_others(path, role) || (is_shared_setting && !runner_part_changes(graph, path)))
        return;
    else if (is_shared_setting || (role == ROLE_RUNNER && !map_get(&graph->files, path)) ||
             name_matches(path_base(path), graph->mapper->settings))
        run_whole(graph, text_format("%s configures the test runner", path));
    else if (comes_or_goes && graph->mapper->searches_unseen && !is_named_as_test(graph, path))
        run_whole(graph, text_format("nothing shows which tests look for %s", path));
    else if (!is_code && !read && !is_new_test(graph, change) &&
             !(listed && text_equal(change->status, "added")))
        run_whole(graph, text_format("nothing shows which tests use %s", path));
}

/* Whatever way a test takes, it stays out of another's file of tests. It may meet any helper. */
static void touch_file_of_tests(struct graph *graph, const struct changed_path *change)
{
    struct node *group = graph_find(graph, THING_OWNER, text_format("group %s", change->path));
    const struct mapped_file *file = map_get(&graph->files, change->path);
    graph_touch(graph, group);
    if (!is_new_test(graph, change) && (!group || (file && !is_private(graph, file))))
        run_whole(graph, text_format("any test may come to use %s", change->path));
}

struct reach reach_of(const struct select_request *request, const struct mapper *mapper,
                      const struct test_map *map)
{
    struct graph graph = {.request = request, .mapper = mapper, .distance = 1};
    struct map new_versions = {0};
    graph_build(&graph, map);
    list_each(change, &request->changes) {
        struct mapped_file *file = arena_new(struct mapped_file, 1);
        if (text_equal(path_extension(change->path), mapper->extension) &&
            mapper->split(change->path, file))
            map_put(&new_versions, change->path, file);
    }
    list_each(change, &request->changes) {
        apply_change(&graph, change, &new_versions);
        if (request->beside_others && !text_equal(change->status, "directory"))
            touch_file_of_tests(&graph, change);
    }
    spread(&graph);
    graph.distance = FAR;
    strings_each(thing, &map->things) {
        struct node *node = map_get(&graph.nodes, thing);
        if (*thing == THING_UNKNOWN || (*thing == THING_OWNER && !node->owner))
            graph_touch(&graph, node);
    }
    spread(&graph);
    graph.is_late = true;
    graph.queue = graph.late_keepers;
    spread(&graph);
    const struct reached *all = map_get(&graph.reach.owners, "all");
    if (!all || all->distance)
        run_whole(&graph, all && all->distance >= FAR
                              ? "the suite starts with work that cannot be followed"
                              : "the change reaches what all of the tests share");
    return graph.reach;
}
