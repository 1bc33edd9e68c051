#include "inspect/affected/graph.h"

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

void graph_touch(struct graph *graph, struct node *node)
{
    if (!node || node->reached.distance)
        return;
    node->reached.distance = graph->distance;
    node->through_class = graph->through_class;
    list_push(&graph->queue, node);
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
        struct strings words = text_words(part->mentions ?: "", " ");
        strings_each(word, &words)
            list_push(&node_at(graph, mention_key(file->path, word))->users, node);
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
            list_push(&node_at(graph, "k (of classes)")->users, keeper);
    }
}

static void link_keepers(struct graph *graph, const struct test_map *map)
{
    list_each(owner, &map->owners) {
        const char *key = text_starts(owner->key, "keep ") ? strchr(owner->key, '\t') : NULL;
        struct strings words = text_words(key ?: "", "\t.() ");
        strings_each(word, &words)
            list_push(&node_at(graph, text_format("k %s", word))->users,
                      graph_find(graph, THING_OWNER, owner->key));
        if (text_starts(owner->key, "load "))
            link_load(graph, map, owner);
    }
}

void graph_build(struct graph *graph, const struct test_map *map)
{
    list_each(file, &map->files)
        add_file(graph, file);
    add_owners(graph, map);
    link_keepers(graph, map);
}
