#include "runner/shared/tree_copy.h"

#include "common/files.h"
#include "common/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DEPTH_LIMIT 256
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

struct place {
    int parent;
    const char *name;
};

static void close_listing(DIR **listing)
{
    int saved = errno;
    if (*listing)
        closedir(*listing);
    errno = saved;
}

#define SCOPED_LISTING __attribute__((cleanup(close_listing))) DIR *

static DIR *open_listing(int parent_fd, const char *name)
{
    int fd = openat(parent_fd, name, DIRECTORY_FLAGS);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        close_fd(&fd);
    return listing;
}

/* NULL at the end, where errno is 0 unless reading failed. */
static const char *next_name(DIR *listing)
{
    for (const struct dirent *entry = NULL; errno = 0, (entry = readdir(listing));)
        if (!text_is(entry->d_name, ".", ".."))
            return entry->d_name;
    return NULL;
}

static bool copy_file(struct place from, const struct stat *status, struct place to)
{
    SCOPED_FD source =
        openat(from.parent, from.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    mode_t mode = (status->st_mode & 0755) | S_IRUSR;
    SCOPED_FD target =
        source < 0 ? -1 : openat(to.parent, to.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (target < 0 || fchmod(target, mode) < 0)
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return false;
    ssize_t sent = 1;
    for (off_t done = 0; sent > 0 && done < status->st_size;)
        sent = sendfile(target, source, &done, (size_t)(status->st_size - done));
    return sent >= 0;
}

static bool copy_link(struct place from, struct place to)
{
    struct arena_mark mark = arena_mark();
    const char *target = link_target(from.parent, from.name);
    bool copied = target && symlinkat(target, to.parent, to.name) == 0;
    arena_rewind(mark);
    return copied;
}

static bool copy_entries(struct tree_copy *copy, DIR *listing, int to, unsigned depth);

static bool copy_directory(struct tree_copy *copy, struct place from, mode_t mode, struct place to,
                           unsigned depth)
{
    SCOPED_LISTING listing = open_listing(from.parent, from.name);
    SCOPED_FD target = !listing || mkdirat(to.parent, to.name, 0700) < 0
                           ? -1
                           : openat(to.parent, to.name, DIRECTORY_FLAGS);
    if (target < 0 || fchmod(target, (mode & 0755) | S_IRWXU) < 0)
        return false;
    if (copy->as_layer && is_opaque(dirfd(listing)) && !make_opaque(target))
        return false;
    return copy_entries(copy, listing, target, depth + 1);
}

static bool copy_entry(struct tree_copy *copy, struct place from, struct place to, unsigned depth)
{
    struct stat status;
    if (fstatat(from.parent, from.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    if (is_whiteout(&status) && copy->as_layer)
        return make_whiteout(to.parent, to.name);
    uint64_t size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    if (size > copy->budget || depth > DEPTH_LIMIT) {
        errno = EDQUOT;
        return false;
    }
    copy->budget -= size;
    bool copied = false;
    if (S_ISREG(status.st_mode))
        copied = copy_file(from, &status, to);
    else if (S_ISLNK(status.st_mode))
        copied = copy_link(from, to);
    else if (S_ISDIR(status.st_mode))
        copied = copy_directory(copy, from, status.st_mode, to, depth);
    else
        return true;
    if (copied && copy->owner)
        copied = fchownat(to.parent, to.name, copy->owner, copy->owner, AT_SYMLINK_NOFOLLOW) == 0;
    /* Build tools and bytecode caches compare these. */
    struct timespec times[] = {status.st_atim, status.st_mtim};
    return copied && utimensat(to.parent, to.name, times, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool copy_entries(struct tree_copy *copy, DIR *listing, int to, unsigned depth)
{
    for (const char *name = NULL; (name = next_name(listing));)
        if (!copy_entry(copy, (struct place){dirfd(listing), name}, (struct place){to, name},
                        depth) &&
            !(copy->skip_unreadable && errno == EACCES))
            return false;
    return errno == 0;
}

bool tree_copy(struct tree_copy *copy, int parent_fd, const char *name, const char *to,
               struct error *err)
{
    SCOPED_LISTING listing = open_listing(parent_fd, name);
    SCOPED_FD target = listing ? open(to, DIRECTORY_FLAGS) : -1;
    return (target >= 0 && copy_entries(copy, listing, target, 0)) ||
           fail_errno(err, "cannot copy");
}

bool tree_copy_as(struct tree_copy *copy, const char *path, int parent_fd, const char *name,
                  struct error *err)
{
    return copy_entry(copy, (struct place){AT_FDCWD, path}, (struct place){parent_fd, name}, 0) ||
           fail_errno(err, "cannot copy");
}

static void add_sizes(int parent_fd, const char *name, unsigned depth, uint64_t limit,
                      uint64_t *total)
{
    SCOPED_LISTING listing = open_listing(parent_fd, name);
    /* What cannot be measured counts as too much. */
    if (depth > DEPTH_LIMIT)
        *total = limit + 1;
    for (const char *entry = NULL; listing && *total <= limit && (entry = next_name(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), entry, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        uint64_t size = (uint64_t)status.st_blocks * S_BLKSIZE;
        if (S_ISREG(status.st_mode) && status.st_nlink > 1)
            size /= status.st_nlink;
        *total += size > BYTES_PER_INODE ? size : BYTES_PER_INODE;
        if (S_ISDIR(status.st_mode))
            add_sizes(dirfd(listing), entry, depth + 1, limit, total);
    }
}

uint64_t tree_size(int parent_fd, const char *name, uint64_t limit)
{
    uint64_t total = 0;
    add_sizes(parent_fd, name, 0, limit, &total);
    return total;
}

uint64_t space_taken(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) < 0 ? 0 : (disk.f_blocks - disk.f_bfree) * disk.f_frsize;
}
