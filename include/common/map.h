/* A table from strings to pointers, in the arena. A zeroed one is empty. Keys are not copied. */
#pragma once

#include "common/text.h"

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

void map_put(struct map *map, const char *key, const void *value);
/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);
/* Each string is its own key and value. */
struct map map_of(struct strings keys);
/* In the order of their first appearance. */
struct strings strings_distinct(struct strings list);
