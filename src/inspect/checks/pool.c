#include "inspect/checks/pool.h"

#include "common/arena.h"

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
