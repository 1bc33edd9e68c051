#include "common/files.h"
#include "common/path.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool directory_names_unsorted(int directory_fd, const char *path, struct strings *names,
                              struct error *err)
{
    *names = (struct strings){0};
    SCOPED_FD fd = openat(directory_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "cannot list %s", path);
    _Alignas(struct dirent64) char entries[32 * KIB];
    for (ssize_t length = 0; (length = getdents64(fd, entries, sizeof entries)) != 0;) {
        if (length < 0)
            return fail_errno(err, "cannot list %s", path);
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (!text_is(entry->d_name, ".", ".."))
                strings_add(names, text_copy(entry->d_name, strlen(entry->d_name)));
            at += entry->d_reclen;
        }
    }
    return true;
}

bool directory_names(int directory_fd, const char *path, struct strings *names, struct error *err)
{
    bool listed = directory_names_unsorted(directory_fd, path, names, err);
    strings_sort(names);
    return listed;
}

bool make_directories(const char *path, mode_t mode, struct error *err)
{
    if (is_directory(path))
        return true;
    const char *parent = path_parent(path);
    if (!text_equal(parent, path) && !make_directories(parent, mode, err))
        return false;
    if (mkdir(path, mode) < 0 && !(errno == EEXIST && is_directory(path)))
        return fail_errno(err, "cannot create %s", path);
    return true;
}

/* Directories that still have entries to remove, outermost first. */
struct pending_directories {
    struct strings *items;
    size_t count;
};

static bool descend(int *directory, const char *name, struct pending_directories *pending,
                    struct error *err)
{
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int child = openat(*directory, name, flags);
    if (child < 0 && errno == EACCES && fchmodat(*directory, name, 0700, 0) == 0)
        child = openat(*directory, name, flags);
    if (child < 0)
        return fail_errno(err, "cannot remove %s", name);
    close_fd(directory);
    *directory = child;
    fchmod(child, 0700);
    struct strings names;
    if (!directory_names(child, ".", &names, err))
        return false;
    list_push(pending, names);
    return true;
}

static bool ascend(int *directory, struct pending_directories *pending, struct error *err)
{
    SCOPED_FD child = *directory;
    *directory = openat(child, "..", O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct strings *names = &pending->items[--pending->count - 1];
    const char *name = names->items[--names->count];
    if (*directory < 0 || unlinkat(*directory, name, AT_REMOVEDIR) < 0)
        return fail_errno(err, "cannot remove %s", name);
    return true;
}

/* Holds one descriptor and no stack frame a level: a sandbox chooses how deep its trees go. */
bool remove_tree(int directory_fd, const char *path, struct error *err)
{
    SCOPED_FD directory = openat(directory_fd, path_parent(path), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return errno == ENOENT || fail_errno(err, "cannot remove %s", path);
    struct strings top = {0};
    strings_add(&top, path_base(path));
    struct pending_directories pending = {0};
    list_push(&pending, top);
    while (pending.items[0].count > 0) {
        struct strings *names = &pending.items[pending.count - 1];
        if (names->count == 0) {
            if (!ascend(&directory, &pending, err))
                return false;
            continue;
        }
        const char *name = names->items[names->count - 1];
        if (unlinkat(directory, name, 0) == 0 || errno == ENOENT)
            names->count--;
        else if (errno != EISDIR)
            return fail_errno(err, "cannot remove %s", name);
        else if (!descend(&directory, name, &pending, err))
            return false;
    }
    return true;
}

struct strings glob_paths(const char *pattern, int flags)
{
    struct strings paths = {0};
    glob_t found = {0};
    if (glob(pattern, flags, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add(&paths, text_format("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}
