/* Every program here does one job and exits, so its data lives in one arena and is never freed
 * piece by piece. A loop that runs without bound rewinds the arena on each turn. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Zeroed memory. Ends the process when there is none. */
void *arena_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
#define arena_new(type, count) ((type *)arena_alloc((count), sizeof(type)))

/* Room for one more item in an array that was only ever grown by this function. */
void *arena_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends to any struct with `items` and `count` members. */
#define list_push(list, ...)                                                                       \
    do {                                                                                           \
        (list)->items =                                                                            \
            arena_grow((list)->items, (list)->count, sizeof(__typeof__(*(list)->items)));          \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* Visits each item of such a struct, by its address. */
#define list_each(name, list)                                                                      \
    for (__typeof__(*(list)->items) *name = (list)->items;                                         \
         name && name < (list)->items + (list)->count; name++)

struct arena_mark {
    struct arena_block *block;
    size_t used;
};

struct arena_mark arena_mark(void);
/* Frees all that was allocated since the mark. */
void arena_rewind(struct arena_mark mark);
/* Allocation goes on in these blocks, which may be none. Returns those that were in use. */
struct arena_block *arena_switch(struct arena_block *blocks);
