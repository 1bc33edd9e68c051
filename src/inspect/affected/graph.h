/* A map as a graph, in which each node leads to those that depend on it. */
#pragma once

#include "inspect/affected/reach.h"

struct node_list {
    struct node **items;
    size_t count;
};

/* Further kinds of node. */
#define LEADS_TO_KEEPERS ((enum thing)'k')
#define ATTRIBUTE_ON_IMPORT ((enum thing)'a') /* a mention of one, outside any function */

/* A thing, an owner ("o KEY"), a mention ("w WORD"), or one of those. */
struct node {
    const char *key;
    struct reached reached;
    struct node_list users;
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
    struct node_list queue;
    struct node_list late_keepers; /* that are reached, and wait until all else is */
    bool is_late;                  /* what is reached now was made after the imports */
    int distance;                  /* of what is reached now */
    bool through_class;
};

void graph_build(struct graph *graph, const struct test_map *map);
/* Both give NULL if the map has no such node. */
struct node *graph_find(const struct graph *graph, enum thing kind, const char *name);
struct node *graph_mention(const struct graph *graph, const char *path, const char *word);
/* Marks it as reached, and queues it. Accepts NULL. */
void graph_touch(struct graph *graph, struct node *node);
