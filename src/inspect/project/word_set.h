/* Looks for any of many names in a text, in one pass. Only a name's first word counts. */
#pragma once

#include "common/map.h"

#include <stdint.h>

/* A zeroed one is empty. */
struct word_set {
    struct map words;
    uint64_t lengths[256]; /* a bit for each, by first byte, which saves most look-ups */
};

void word_set_add(struct word_set *set, const char *name);
/* The next of its words from `*at` on, or NULL. `*at` is left at the word's end. */
const char *word_set_find(const struct word_set *set, const char **at);
