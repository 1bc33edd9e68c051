#include "front/sandbox/local/copy.h"

#include "common/files.h"
#include "common/path.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

static bool copy_file(const char *from, const char *to, const struct stat *status)
{
    SCOPED_FD source = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    SCOPED_FD copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* Build tools compare times. */
    return copy >= 0 && (ioctl(copy, FICLONE, source) == 0 || copy_fd(source, copy)) &&
           fchmod(copy, status->st_mode & 0777) == 0 &&
           futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
}

/* Anything but a file or a symlink, and so a whiteout, becomes nothing. */
static bool copy_leaf(const char *from, const char *to, const struct stat *status,
                      struct error *err)
{
    const char *target = S_ISLNK(status->st_mode) ? link_target(AT_FDCWD, from) : NULL;
    if (target ? symlink(target, to) == 0
               : !S_ISREG(status->st_mode) || copy_file(from, to, status))
        return true;
    return fail_errno(err, "cannot copy %s", from);
}

static bool is_opaque(const char *directory)
{
    char value = 0;
    return lgetxattr(directory, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

static bool stack_entry(const char *from, const char *to, const char *path,
                        const struct strings *hidden, struct error *err)
{
    const char *source = path_join(from, path), *copy = path_join(to, path);
    struct stat status, below;
    if (strings_contain(hidden, path))
        return true;
    if (lstat(source, &status) < 0)
        return errno == ENOENT || fail_errno(err, "cannot read %s", source);
    bool present = lstat(copy, &below) == 0;
    bool merges =
        present && S_ISDIR(status.st_mode) && S_ISDIR(below.st_mode) && !is_opaque(source);
    if (present && !merges && !remove_tree(AT_FDCWD, copy, err))
        return false;
    if (!S_ISDIR(status.st_mode))
        return copy_leaf(source, copy, &status, err);
    if (!merges && mkdir(copy, (status.st_mode & 0777) | 0700) < 0)
        return fail_errno(err, "cannot create %s", copy);
    struct strings names;
    if (!directory_names(AT_FDCWD, source, &names, err))
        return false;
    strings_each(name, &names)
        if (!stack_entry(from, to, path_join(path, name), hidden, err))
            return false;
    return true;
}

bool copy_stack(const char *from, const char *to, const struct strings *hidden, struct error *err)
{
    const char *source = resolved_path(from);
    if (!source)
        return fail_errno(err, "cannot use %s", from);
    return make_directories(path_parent(to), 0700, err) &&
           stack_entry(source, to, ".", hidden, err);
}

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
             !copy_leaf(path_join(top, path), saved, status, err)))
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
