/* Keeps the cache within its size. */
#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"
#include "front/cache/cache.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#define DEFAULT_LIMIT "5G"

static const char *const disposable_kinds[] = {"layers", "results", "builds"};

static uint64_t recorded_size(const char *directory)
{
    struct buffer text;
    struct error ignored;
    if (!file_read_beneath(directory, CACHE_SIZE_FILE, 32, &text, &ignored))
        return 0;
    return strtoull(buffer_text(&text), NULL, 10);
}

static int by_last_use(const void *left, const void *right)
{
    const struct cache_entry *a = left, *b = right;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec < b->used.tv_sec ? -1 : 1;
    return (a->used.tv_nsec > b->used.tv_nsec) - (a->used.tv_nsec < b->used.tv_nsec);
}

bool cache_list(struct cache_entries *entries, struct error *err)
{
    *entries = (struct cache_entries){0};
    for (size_t i = 0; i < COUNT_OF(disposable_kinds); i++) {
        const char *directory = NULL;
        struct strings names;
        if (!cache_directory(disposable_kinds[i], &directory, err) ||
            !directory_names(AT_FDCWD, directory, &names, err))
            return false;
        strings_each(name, &names) {
            const char *path = path_join(directory, name);
            struct stat status;
            if (lstat(path, &status) < 0)
                continue;
            uint64_t size =
                S_ISDIR(status.st_mode) ? recorded_size(path) : (uint64_t)status.st_size;
            list_push(entries, (struct cache_entry){disposable_kinds[i], path, size, status.st_mtim,
                                                    text_starts(name, CACHE_PARTIAL_PREFIX)});
        }
    }
    if (entries->count > 0)
        qsort(entries->items, entries->count, sizeof *entries->items, by_last_use);
    return true;
}

bool cache_limit(const cJSON *policy, uint64_t *limit, struct error *err)
{
    const char *size = json_text(json_get(policy, "cache"), "max_size", DEFAULT_LIMIT);
    return parse_size(size, limit, err) || fail_context(err, "the policy's cache.max_size");
}

/* Renames it first, so that a removal cut short leaves nothing that passes for an entry. */
static bool evict(const struct cache_entry *entry, bool *in_use, struct error *err)
{
    SCOPED_FD held = openat(AT_FDCWD, entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    *in_use = held >= 0 && flock(held, LOCK_EX | LOCK_NB) < 0;
    if (*in_use)
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return true;
    const char *doomed =
        text_format("%s/" CACHE_PARTIAL_PREFIX "%s", path_parent(entry->path), random_name(16));
    if (rename(entry->path, doomed) < 0)
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return errno == ENOENT || fail_errno(err, "cannot remove %s", entry->path);
    /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
    return remove_tree(AT_FDCWD, doomed, err);
}

bool cache_prune(uint64_t limit, struct cache_removed *removed, struct error *err)
{
    *removed = (struct cache_removed){0};
    struct cache_entries entries;
    if (!cache_list(&entries, err))
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++)
        total += entries.items[i].size;
    for (size_t i = 0; i < entries.count; i++) {
        const struct cache_entry *entry = &entries.items[i];
        bool in_use = false;
        if (!entry->partial && limit > 0 && total - removed->size <= limit)
            continue;
        if (!evict(entry, &in_use, err))
            return false;
        removed->in_use += in_use;
        removed->count += !in_use;
        removed->size += in_use ? 0 : entry->size;
    }
    return true;
}

void cache_trim(const cJSON *policy)
{
    uint64_t limit = 0;
    struct cache_removed removed;
    struct error ignored;
    if (cache_limit(policy, &limit, &ignored))
        cache_prune(limit, &removed, &ignored);
}
