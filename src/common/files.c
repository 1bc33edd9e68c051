#include "common/files.h"

#include "common/path.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void close_fd(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

/* Walks by hand, because openat2 is refused under some service managers and container engines. */
int open_parent_beneath(int root_fd, const char *path, bool create)
{
    if (!path_is_plain(path)) {
        errno = EXDEV;
        return -1;
    }
    int directory = openat(root_fd, ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (const char *end = NULL; directory >= 0 && (end = strchr(path, '/')); path = end + 1) {
        SCOPED_FD parent = directory;
        const char *name = text_copy(path, (size_t)(end - path));
        if (create && mkdirat(parent, name, 0777) < 0 && errno != EEXIST)
            return -1;
        directory = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }
    return directory;
}

int open_beneath(int root_fd, const char *path, int flags, mode_t mode)
{
    SCOPED_FD parent = open_parent_beneath(root_fd, path, false);
    return parent < 0 ? -1 : openat(parent, path_base(path), flags | O_NOFOLLOW | O_CLOEXEC, mode);
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err)
{
    *content = (struct buffer){.limit = limit};
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return fail_errno(err, "cannot open %s", path);
    return buffer_read(content, fd, path, err);
}

bool file_read_beneath(const char *root, const char *path, size_t limit, struct buffer *content,
                       struct error *err)
{
    *content = (struct buffer){.limit = limit};
    SCOPED_FD root_fd = open_root(root);
    /* Non-blocking, or a FIFO would hold us here. */
    SCOPED_FD fd = root_fd < 0 ? -1 : open_beneath(root_fd, path, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return fail_errno(err, "cannot open %s", path);
    if (!S_ISREG(status.st_mode))
        return fail(err, "%s is not a regular file", path);
    return buffer_read(content, fd, path, err);
}

bool write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));
        if (wrote < 0)
            return false;
        done += (size_t)wrote;
    }
    return true;
}

bool file_write(const char *path, const void *bytes, size_t length, mode_t mode, struct error *err)
{
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, mode);
    if (fd < 0 || !write_all(fd, bytes, length))
        return fail_errno(err, "cannot write %s", path);
    return true;
}

bool file_write_beneath(const char *root, const char *path, const void *bytes, size_t length,
                        mode_t mode, struct error *err)
{
    SCOPED_FD root_fd = open_root(root);
    SCOPED_FD parent = root_fd < 0 ? -1 : open_parent_beneath(root_fd, path, true);
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK;
    SCOPED_FD fd = parent < 0 ? -1 : open_beneath(parent, path_base(path), flags, mode);
    if (fd < 0 || !write_all(fd, bytes, length))
        return fail_errno(err, "cannot write %s", path);
    return true;
}

bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode,
                  struct error *err)
{
    char *temporary = text_format("%s.XXXXXX", path);
    SCOPED_FD fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "cannot write %s", path);
    if (write_all(fd, bytes, length) && fchmod(fd, mode) == 0 && rename(temporary, path) == 0)
        return true;
    error_set_errno(err, "cannot write %s", path);
    unlink(temporary);
    return false;
}

bool copy_fd(int from, int to)
{
    for (;;) {
        char chunk[64 * KIB];
        ssize_t got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk));
        if (got <= 0)
            return got == 0;
        if (!write_all(to, chunk, (size_t)got))
            return false;
    }
}

bool same_file(int fd, int other)
{
    struct stat a, b;
    return fstat(fd, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *resolved_path(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? text_copy(resolved, strlen(resolved)) : NULL;
}

const char *link_target(int directory_fd, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlinkat(directory_fd, path, target, sizeof target);
    return length < 0 ? NULL : text_copy(target, (size_t)length);
}

int open_root(const char *path)
{
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}
