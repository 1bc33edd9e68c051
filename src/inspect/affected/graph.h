/* A map as a graph, in which each node leads to those that depend on it. */
#pragma once

#include "inspect/affected/reach.h"

/* A thing, an owner ("o KEY"), a mention ("w WORD"), or a word that leads to keepers ("k WORD"). */
struct node {
    const char *key;
    struct reached reached;
    struct {
        struct node **items;
        size_t count;
    } users;
    const struct mapped_file *file; /* of a part */
    const struct part *part;
    bool through_trace; /* it is reached only because it ran something that is */
    bool through_class; /* or only because it mentions a class that is */
    const struct owner *owner;
};

struct graph {
    const struct select_request *request;
    const struct mapper *mapper;
    struct reach reach;
    struct map nodes, files, bound;
    struct {
        struct node **items;
        size_t count;
    } queue;
    int distance; /* of what is reached now */
    bool through_class;
};

void graph_build(struct graph *graph, const struct test_map *map);
/* Both give NULL if the map has no such node. */
struct node *graph_find(const struct graph *graph, enum thing kind, const char *name);
struct node *graph_mention(const struct graph *graph, const char *path, const char *word);
/* Marks it as reached, and queues it. Accepts NULL. */
void graph_touch(struct graph *graph, struct node *node);
