#include "front/backends/local/copy.h"

#include "common/files.h"
#include "common/path.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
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

bool copy_one(const char *from, const char *to, const struct stat *status, struct error *err)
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
        return copy_one(source, copy, &status, err);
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
