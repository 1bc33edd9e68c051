/* Things of the base that wait, by key, for a partner in the patched tree. */
#pragma once

#include "common/map.h"

#include <stdbool.h>

/* A zeroed one is empty. A key may be NULL, which matches nothing. */
struct pool {
    struct map queues;
};

void pool_put(struct pool *pool, const char *key, void *item);
/* The earliest with this key that is left, or NULL. */
void *pool_take(struct pool *pool, const char *key);
/* By line of `after`, from 1: whether `before` has fewer lines that read the same. */
const bool *new_lines(const char *before, const char *after);
