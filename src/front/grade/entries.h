/* A file of tasks or predictions: JSON Lines, one JSON list, or one JSON object by id. */
#pragma once

#include "front/batch/lines.h"

struct entry {
    struct line line;
    const char *place; /* for messages, as in "tasks.jsonl, line 3" */
};

struct entries {
    struct entry *items;
    size_t count;
};

bool entries_load(const char *path, struct entries *entries, struct error *err);
/* The error names the entry's place. */
bool entry_parse(const struct entry *entry, cJSON **value, struct error *err);
/* A member that can be part of an id, or NULL. It outlasts the arena's other allocations. */
const char *entry_name(const struct entry *entry, const char *key);
