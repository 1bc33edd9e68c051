#include "front/layers/copy.h"

#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"
#include "front/layers/layer.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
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

/* Anything but a file, a symlink or a directory becomes nothing. */
static bool copy_one(const char *from, const char *to, struct error *err)
{
    struct stat status;
    if (lstat(from, &status) < 0)
        return errno == ENOENT || fail_errno(err, "cannot read %s", from);
    const char *target = S_ISLNK(status.st_mode) ? link_target(AT_FDCWD, from) : NULL;
    bool copied = target ? symlink(target, to) == 0
                  : S_ISDIR(status.st_mode)
                      ? mkdir(to, (status.st_mode & 0777) | 0700) == 0
                      : !S_ISREG(status.st_mode) || copy_file(from, to, &status);
    return copied || fail_errno(err, "cannot copy %s", from);
}

/* With no `hidden`, what we may not read is left out instead. */
static bool stack_entry(const char *from, const char *to, const char *path,
                        const struct map *hidden, struct error *err)
{
    const char *source = path_join(from, path), *copy = path_join(to, path);
    struct stat below;
    if (hidden ? map_get(hidden, path) != NULL
               : faccessat(AT_FDCWD, source, R_OK, AT_SYMLINK_NOFOLLOW) < 0 && errno == EACCES)
        return true;
    SCOPED_FD directory = open(source, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0 && errno == EACCES)
        return fail_errno(err, "cannot read %s", source);
    bool present = lstat(copy, &below) == 0;
    bool merges = present && directory >= 0 && S_ISDIR(below.st_mode) && !is_opaque(directory);
    struct strings names = {0};
    if ((present && !merges && !remove_tree(AT_FDCWD, copy, err)) ||
        (!merges && !copy_one(source, copy, err)) ||
        (directory >= 0 && !directory_names(AT_FDCWD, source, &names, err)))
        return false;
    close_fd(&directory);
    strings_each(name, &names)
        if (!stack_entry(from, to, path_join(path, name), hidden, err))
            return false;
    return true;
}

bool copy_stack(const char *from, const char *to, const struct map *hidden, struct error *err)
{
    const char *source = resolved_path(from);
    if (!source)
        return fail_errno(err, "cannot use %s", from);
    return make_directories(path_parent(to), 0700, err) &&
           stack_entry(source, to, ".", hidden, err);
}

bool copy_readable(const char *from, const char *to, struct error *err)
{
    return copy_stack(from, to, NULL, err);
}

bool copy_list(const char *top, struct tree_listing *listing, struct error *err)
{
    struct timespec tick;
    if (!listing_read(top, true, listing, err))
        return false;
    if (clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&(struct timespec){.tv_nsec = 2 * tick.tv_nsec}, NULL);
    return true;
}

bool copy_save_changes(const char *top, const struct tree_listing *before, const char *layer,
                       struct error *err)
{
    struct tree_listing after;
    if (!listing_read(top, true, &after, err))
        return false;
    struct differences touched = listing_touched(before, &after);
    for (size_t i = 0; i < touched.count; i++) {
        const char *path = touched.items[i].path, *saved = path_join(layer, path);
        if (touched.items[i].after ? !make_directories(path_parent(saved), 0755, err) ||
                                         !copy_one(path_join(top, path), saved, err)
                                   : !layer_delete(layer, path, err))
            return false;
    }
    return true;
}
