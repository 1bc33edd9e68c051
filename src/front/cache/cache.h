/* Where cached things live. No sandbox can write there. */
#pragma once

#include "common/json.h"

#include <stdint.h>
#include <time.h>

/* What an XDG variable names, or else its default. */
const char *user_directory(const char *variable, const char *below_home);
/* Fails, and names the variable that chose the path, unless only this user can write there. */
bool make_private_directory(const char *path, const char *variable, struct error *err);
/* $XDG_CACHE_HOME/testcell/KIND, made private to the user. */
bool cache_directory(const char *kind, const char **path, struct error *err);

/* An entry is a file, or a directory with its size in this file. Its modification time is that of
 * its last use, and whoever uses a directory holds a shared flock on it. */
#define CACHE_SIZE_FILE "size"
/* Starts the name of an entry that is being made or removed. It is garbage once nobody holds it. */
#define CACHE_PARTIAL_PREFIX "partial-"

/* Takes that lock. -1 if the directory is missing, or a prune took it first. */
int cache_hold(const char *path);
/* A new partial entry, which `lock` holds. */
bool cache_draft(const char *kind, const char **path, int *lock, struct error *err);
/* For a layer in an entry. A job's user may not be ours; the cache above it is private. */
bool make_layer_directory(const char *path, struct error *err);
bool cache_record_size(const char *entry, struct error *err);

struct cache_entry {
    const char *kind, *path;
    uint64_t size;
    struct timespec used;
    bool partial;
};

struct cache_entries {
    struct cache_entry *items; /* least recently used first */
    size_t count;
};

struct cache_removed {
    size_t count, in_use;
    uint64_t size;
};

/* All that can be made again on demand, which leaves out what the build and the microVM keep. */
bool cache_list(struct cache_entries *entries, struct error *err);
bool cache_limit(const cJSON *policy, uint64_t *limit, struct error *err);
/* Removes the least recently used entries until the rest fit. Those in use stay. */
bool cache_prune(uint64_t limit, struct cache_removed *removed, struct error *err);
/* The same, to the policy's cache.max_size. A failure costs only space, so there is none to see. */
void cache_trim(const cJSON *policy);
