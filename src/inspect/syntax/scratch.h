/* Memory for the work on one file: an arena of its own, with the syntax trees made in it. */
#pragma once

#include "common/arena.h"
#include "common/map.h"

#include <tree_sitter/api.h>

/* A zeroed one is empty. */
struct scratch {
    struct arena_block *blocks;
    struct {
        TSTree **items;
        size_t count;
    } trees;
    struct scratch *outer; /* the one that was in use before */
};

/* All that is allocated comes from `scratch`, or from the process's own arena if that is NULL.
 * Returns the one that was in use. */
struct scratch *scratch_use(struct scratch *scratch);
void scratch_free(struct scratch *scratch);
void scratch_adopt(TSTree *tree);
void scratch_return(struct scratch **outer);
void scratch_end(struct scratch *scratch);

/* What is allocated in the rest of the block is freed at its end. */
#define SCOPED_SCRATCH SCRATCH_AT(__LINE__)
#define SCRATCH_AT(line) SCRATCH_NAMED(line)
#define SCRATCH_NAMED(line)                                                                        \
    __attribute__((cleanup(scratch_end))) struct scratch scratch_##line = {0};                     \
    scratch_##line.outer = scratch_use(&scratch_##line)
/* What is allocated in the rest of the block outlasts every scratch. */
#define SCOPED_LASTING                                                                             \
    __attribute__((cleanup(scratch_return), unused)) struct scratch *outer_scratch =               \
        scratch_use(NULL)

/* Copies that outlast every scratch. Equal texts share one, and NULL stays NULL. */
const char *lasting_text(const char *text);
void *lasting_copy(const void *bytes, size_t size);
/* As map_put, for a map that does too. The key is copied. */
void lasting_put(struct map *map, const char *key, const void *value);
