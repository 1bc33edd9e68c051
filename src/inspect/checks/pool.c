#include "inspect/checks/pool.h"

#include "common/text.h"

struct queue {
    void **items;
    size_t count, taken;
};

void pool_put(struct pool *pool, const char *key, void *item)
{
    if (!key)
        return;
    struct queue *queue = map_get(&pool->queues, key) ?: arena_new(struct queue, 1);
    map_put(&pool->queues, key, queue);
    list_push(queue, item);
}

void *pool_take(struct pool *pool, const char *key)
{
    struct queue *queue = key ? map_get(&pool->queues, key) : NULL;
    return queue && queue->taken < queue->count ? queue->items[queue->taken++] : NULL;
}

const bool *new_lines(const char *before, const char *after)
{
    struct strings old = text_split(before, '\n'), new = text_split(after, '\n');
    struct pool copies = {0};
    struct map surplus = {0};
    strings_each(line, &old)
        pool_put(&copies, line, &old);
    strings_each(line, &new)
        if (!pool_take(&copies, line))
            map_put(&surplus, line, line);
    bool *is_new = arena_new(bool, new.count + 1);
    for (size_t i = 0; i < new.count; i++)
        is_new[i + 1] = map_get(&surplus, new.items[i]);
    return is_new;
}
