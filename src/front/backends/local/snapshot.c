#include "front/backends/local/snapshot.h"

#include "common/files.h"
#include "common/path.h"
#include "front/backends/local/copy.h"

#include <time.h>

/* Parents come before what they hold. */
static bool list_tree(const char *top, const char *directory, struct snapshot *snapshot,
                      struct error *err)
{
    struct strings names;
    if (!directory_names(AT_FDCWD, path_join(top, directory), &names, err))
        return false;
    strings_each(name, &names) {
        const char *path = path_join(directory, name), *full = path_join(top, path);
        struct stat *status = arena_new(struct stat, 1);
        if (lstat(full, status) < 0)
            return fail_errno(err, "cannot read %s", full);
        map_put(&snapshot->entries, path, status);
        strings_add(&snapshot->paths, path);
        if (S_ISDIR(status->st_mode) && !list_tree(top, path, snapshot, err))
            return false;
    }
    return true;
}

bool snapshot_take(const char *top, struct snapshot *snapshot, struct error *err)
{
    struct timespec tick;
    *snapshot = (struct snapshot){0};
    if (!list_tree(top, ".", snapshot, err))
        return false;
    if (clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&(struct timespec){.tv_nsec = 2 * tick.tv_nsec}, NULL);
    return true;
}

static bool differs(const struct stat *before, const struct stat *after)
{
    if (!before || before->st_mode != after->st_mode)
        return true;
    return !S_ISDIR(after->st_mode) &&
           (before->st_ino != after->st_ino || before->st_ctim.tv_sec != after->st_ctim.tv_sec ||
            before->st_ctim.tv_nsec != after->st_ctim.tv_nsec);
}

bool snapshot_save_changes(const char *top, const struct snapshot *before, const char *layer,
                           struct error *err)
{
    struct snapshot after = {0};
    if (!make_directories(layer, 0755, err) || !list_tree(top, ".", &after, err))
        return false;
    strings_each(path, &after.paths) {
        const struct stat *status = map_get(&after.entries, path);
        const char *saved = path_join(layer, path);
        bool is_tree = S_ISDIR(status->st_mode);
        if (differs(map_get(&before->entries, path), status) &&
            (!make_directories(is_tree ? saved : path_parent(saved), 0755, err) ||
             !copy_one(path_join(top, path), saved, status, err)))
            return false;
    }
    strings_each(path, &before->paths) {
        const char *parent = path_parent(path), *saved = path_join(layer, path);
        const struct stat *holder = map_get(&after.entries, parent);
        if (map_get(&after.entries, path) ||
            !(text_equal(parent, ".") || (holder && S_ISDIR(holder->st_mode))))
            continue;
        if (!make_directories(path_parent(saved), 0755, err))
            return false;
        if (mknod(saved, S_IFCHR, 0) < 0)
            return fail_errno(err, "cannot record that %s was deleted", path);
    }
    return true;
}
