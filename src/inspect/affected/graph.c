#include "inspect/affected/graph.h"

#include "inspect/project/layout.h"

#include <ctype.h>
#include <string.h>

static struct node *node_at(struct graph *graph, const char *key)
{
    struct node *node = map_get(&graph->nodes, key);
    if (!node) {
        map_put(&graph->nodes, key, node = arena_new(struct node, 1));
        node->key = key;
    }
    return node;
}

struct node *graph_find(const struct graph *graph, enum thing kind, const char *name)
{
    return map_get(&graph->nodes, thing_named(kind, name));
}

static bool is_done_before_tests(const struct node *node)
{
    return node->part ? node->part->kind != PART_BODY
                      : node->owner && name_matches(node->owner->key, "all load* keep* memo*");
}

void graph_touch(struct graph *graph, struct node *node)
{
    if (!node || node->reached.distance || (graph->is_late && is_done_before_tests(node)))
        return;
    node->reached.distance = graph->distance;
    node->through_class = graph->through_class;
    bool waits = !graph->is_late && node->owner && text_starts(node->owner->key, "late ");
    list_push(waits ? &graph->late_keepers : &graph->queue, node);
}

/* A bare name means something only in its own file. */
static const char *mention_key(const char *path, const char *word)
{
    return strpbrk(word, ".:@*") ? text_format("w %s", word) : text_format("w %s\t%s", word, path);
}

struct node *graph_mention(const struct graph *graph, const char *path, const char *word)
{
    return map_get(&graph->nodes, mention_key(path, word));
}

/* A statement under a condition that did not hold. If the condition changes, that reaches it. */
static bool never_ran(const struct graph *graph, const struct mapped_file *file,
                      const struct node *node)
{
    const struct part *part = node->part;
    const struct node *load = graph_find(graph, THING_OWNER, text_format("load %s", node->key + 2));
    return part->effect != EFFECT_NONE && part->parent &&
           file->parts.items[part->parent - 1].kind == PART_GUARD && !node->users.count &&
           !(load && load->owner) && !strstr(part->mentions ?: "", ":*");
}

static void add_file(struct graph *graph, const struct mapped_file *file)
{
    struct node **nodes = arena_new(struct node *, file->parts.count);
    map_put(&graph->files, file->path, file);
    for (size_t i = 0; i < file->parts.count; i++) {
        struct part *part = &file->parts.items[i];
        struct node *node = nodes[i] =
            node_at(graph, thing_named(THING_PART, part_name(file->path, part)));
        node->file = file;
        node->part = part;
        part->parent = part->parent > 0 && (size_t)part->parent <= i ? part->parent : 0;
        const char *mentions = never_ran(graph, file, node) ? NULL : part->mentions;
        struct strings words = text_words(mentions ?: "", " ");
        strings_each(word, &words) {
            bool is_on_import = *word == '.' && part->kind != PART_BODY;
            const char *key = is_on_import ? thing_named(ATTRIBUTE_ON_IMPORT, word + 1)
                                           : mention_key(file->path, word);
            list_push(&node_at(graph, key)->users, node);
        }
        if (part->kind != PART_BODY && part->kind != PART_TEXT)
            list_push(&node->users, node_at(graph, text_format("o load %s", node->key + 2)));
        /* A guard decides on its statements; a header or a class, on how its functions are called.
         */
        for (int at = part->parent; at; at = file->parts.items[at - 1].parent) {
            enum part_kind kind = file->parts.items[at - 1].kind;
            if (kind == PART_GUARD || (part->kind == PART_BODY && kind != PART_BODY))
                list_push(&nodes[at - 1]->users, node);
        }
    }
}

static void add_owners(struct graph *graph, const struct test_map *map)
{
    struct node **things = arena_new(struct node *, map->things.count);
    for (size_t i = 0; i < map->things.count; i++)
        things[i] = node_at(graph, map->things.items[i]);
    list_each(owner, &map->owners) {
        struct node *node = node_at(graph, thing_named(THING_OWNER, owner->key));
        struct number_list uses = owner_uses(map, owner);
        node->owner = owner;
        node->reached.uses = uses.count;
        map_put(&graph->reach.owners, owner->key, &node->reached);
        list_each(number, &uses)
            list_push(&things[*number]->users, node);
    }
}

/* A statement that ran on import may have left its values with the functions that keep some. */
static void link_load(struct graph *graph, const struct test_map *map, const struct owner *owner)
{
    const struct node *place = graph_find(graph, THING_PART, owner->key + strlen("load "));
    struct number_list uses = owner_uses(map, owner);
    list_each(number, &uses) {
        const char *thing = map->things.items[*number];
        struct node *keeper = *thing == THING_PART
                                  ? graph_find(graph, THING_OWNER, text_format("keep%s", thing + 1))
                                  : NULL;
        if (!keeper)
            continue;
        list_push(&graph_find(graph, THING_OWNER, owner->key)->users, keeper);
        if (place && place->part && place->part->kind == PART_CLASS)
            list_push(&node_at(graph, thing_named(LEADS_TO_KEEPERS, "(of classes)"))->users,
                      keeper);
    }
}

/* The names that a call of it has: its own, or for a constructor that of its class. */
static const char *called_as(const char *key)
{
    struct strings words = text_words(strchr(key, '\t') ?: "", "\t.() ");
    while (words.count > 1 && isdigit((unsigned char)*words.items[words.count - 1]))
        words.count--;
    const char *name = words.count ? words.items[words.count - 1] : "";
    /* Calling a function runs those within it, and so does using it as a decorator. */
    bool is_constructor = text_is(name, "__init__", "__new__", "__post_init__", "__call__");
    size_t first = words.count && !is_constructor && isupper((unsigned char)*words.items[0]);
    return strings_join(&(struct strings){words.items + first, words.count - first}, " ");
}

static void link_keepers(struct graph *graph, const struct test_map *map)
{
    list_each(owner, &map->owners) {
        bool stores = text_starts(owner->key, "keep ") || text_starts(owner->key, "late ");
        struct strings words = text_words(stores ? called_as(owner->key) : "", " ");
        strings_each(word, &words)
            list_push(&node_at(graph, thing_named(LEADS_TO_KEEPERS, word))->users,
                      graph_find(graph, THING_OWNER, owner->key));
        if (text_starts(owner->key, "load "))
            link_load(graph, map, owner);
    }
}

void graph_build(struct graph *graph, const struct test_map *map)
{
    add_owners(graph, map);
    list_each(file, &map->files)
        add_file(graph, file);
    link_keepers(graph, map);
}
