#include "common/arena.h"

#include "common/error.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* Under AddressSanitizer each allocation is a block of its own, so that overruns show. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE (64 * KIB)
#endif

#define ALIGNMENT _Alignof(max_align_t)
#define FIRST_CAPACITY 4

struct arena_block {
    struct arena_block *previous;
    size_t size, used;
    _Alignas(max_align_t) char bytes[];
};

static struct arena_block *newest;

static _Noreturn void out_of_memory(void)
{
    fputs("testcell: out of memory\n", stderr);
    _exit(EXIT_SETUP_FAILED);
}

static void add_block(size_t needed)
{
    size_t size = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        out_of_memory();
    *block = (struct arena_block){.previous = newest, .size = size};
    newest = block;
}

void *arena_alloc(size_t count, size_t size)
{
    size_t needed = 0;
    if (__builtin_mul_overflow(count, size, &needed) || needed > SIZE_MAX / 2)
        out_of_memory();
    size_t start = newest ? (newest->used + ALIGNMENT - 1) & ~(ALIGNMENT - 1) : 0;
    if (!newest || start + needed > newest->size) {
        add_block(needed);
        start = 0;
    }
    newest->used = start + needed;
    return memset(newest->bytes + start, 0, needed);
}

/* The capacity is implied: the count rounded up to a power of two. */
void *arena_grow(void *items, size_t count, size_t size)
{
    if (!items || count == 0)
        return arena_alloc(FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_alloc(count * 2, size), items, count * size);
}

struct arena_mark arena_mark(void)
{
    return (struct arena_mark){newest, newest ? newest->used : 0};
}

void arena_rewind(struct arena_mark mark)
{
    while (newest != mark.block) {
        struct arena_block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
    if (newest)
        newest->used = mark.used;
}

struct arena_block *arena_switch(struct arena_block *blocks)
{
    struct arena_block *previous = newest;
    newest = blocks;
    return previous;
}
