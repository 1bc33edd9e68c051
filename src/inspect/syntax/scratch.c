#include "inspect/syntax/scratch.h"

#include "common/text.h"

#include <string.h>

static struct scratch lasting, *current = &lasting;

struct scratch *scratch_use(struct scratch *scratch)
{
    struct scratch *previous = current;
    current = scratch ? scratch : &lasting;
    if (current != previous)
        previous->blocks = arena_switch(current->blocks);
    return previous;
}

void scratch_free(struct scratch *scratch)
{
    struct scratch *outer = scratch_use(scratch);
    for (size_t i = 0; i < scratch->trees.count; i++)
        ts_tree_delete(scratch->trees.items[i]);
    scratch->trees.count = 0;
    arena_rewind((struct arena_mark){0});
    scratch_use(outer);
}

void scratch_adopt(TSTree *tree)
{
    list_push(&current->trees, tree);
}

void scratch_return(struct scratch **outer)
{
    scratch_use(*outer);
}

void scratch_end(struct scratch *scratch)
{
    scratch_use(scratch->outer);
    scratch_free(scratch);
}

void *lasting_copy(const void *bytes, size_t size)
{
    SCOPED_LASTING;
    return size ? memcpy(arena_alloc(size, 1), bytes, size) : NULL;
}

const char *lasting_text(const char *text)
{
    static struct map known;
    const char *copy = text ? map_get(&known, text) : NULL;
    if (text && !copy) {
        SCOPED_LASTING;
        copy = text_copy(text, strlen(text));
        map_put(&known, copy, copy);
    }
    return copy;
}

void lasting_put(struct map *map, const char *key, const void *value)
{
    SCOPED_LASTING;
    map_put(map, lasting_text(key), value);
}
