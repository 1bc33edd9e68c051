#include "common/map.h"

#include "common/arena.h"

#include <sodium.h>
#include <string.h>

struct map_slot {
    const char *key;
    const void *value;
};

/* Keys come from outside, so the hash is keyed: nobody can prepare collisions. */
static size_t hash(const char *key)
{
    static unsigned char secret[crypto_shorthash_KEYBYTES];
    static size_t keyed;
    if (keyed++ == 0)
        randombytes_buf(secret, sizeof secret);
    uint64_t value = 0;
    crypto_shorthash((unsigned char *)&value, (const unsigned char *)key, strlen(key), secret);
    return (size_t)value;
}

static struct map_slot *find_slot(const struct map *map, const char *key)
{
    size_t at = hash(key) & (map->capacity - 1);
    while (map->slots[at].key && strcmp(map->slots[at].key, key) != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = arena_new(struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(map, old.slots[i].key) = old.slots[i];
}

void map_put(struct map *map, const char *key, const void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_slot *slot = find_slot(map, key);
    map->count += slot->key ? 0 : 1;
    *slot = (struct map_slot){key, value};
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? (void *)find_slot(map, key)->value : NULL;
}

struct map map_of(struct strings keys)
{
    struct map map = {0};
    strings_each(key, &keys)
        map_put(&map, key, key);
    return map;
}

struct strings strings_distinct(struct strings list)
{
    struct map seen = {0};
    struct strings distinct = {0};
    strings_each(item, &list) {
        if (!map_get(&seen, item))
            strings_add(&distinct, item);
        map_put(&seen, item, item);
    }
    return distinct;
}
