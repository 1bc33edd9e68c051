/* Sends a directory that the runner filled, parents first. */
#include "common/files.h"
#include "common/path.h"
#include "guest/guest.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static enum entry_kind kind_of(const char *path, mode_t mode)
{
    char value = 0;
    if (!S_ISDIR(mode))
        return S_ISREG(mode) ? ENTRY_FILE : S_ISLNK(mode) ? ENTRY_LINK : ENTRY_WHITEOUT;
    return lgetxattr(path, "user.overlay.opaque", &value, 1) == 1 && value == 'y' ? ENTRY_OPAQUE
                                                                                  : ENTRY_DIRECTORY;
}

static bool send_content(struct channel *channel, const char *path, struct error *err)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[FRAME_LARGEST];
    ssize_t got = -1;
    while (fd >= 0 && (got = read(fd, chunk, sizeof chunk)) > 0) {
        channel_send(channel, FRAME_CONTENT, 0, chunk, (size_t)got);
        if (channel->out.length >= FRAME_LARGEST && !channel_drain(channel, err))
            return false;
    }
    return got == 0 || fail_errno(err, "cannot read %s", path);
}

static bool send_below(struct channel *channel, enum guest_tree tree, const char *top,
                       const char *directory, struct error *err)
{
    struct strings names;
    if (!directory_names(AT_FDCWD, path_join(top, directory), &names, err) ||
        !channel_drain(channel, err))
        return false;
    strings_each(name, &names) {
        const char *path = path_join(directory, name), *full = path_join(top, path);
        struct stat status;
        if (lstat(full, &status) < 0)
            return fail_errno(err, "cannot read %s", full);
        struct entry_header header = {status.st_mtime, kind_of(full, status.st_mode),
                                      status.st_mode & 0777};
        const char *target = header.kind == ENTRY_LINK ? link_target(AT_FDCWD, full) : NULL;
        struct buffer entry = {0};
        buffer_add(&entry, &header, sizeof header);
        buffer_add(&entry, path, strlen(path) + 1);
        buffer_add(&entry, target ? target : "", target ? strlen(target) + 1 : 1);
        channel_send(channel, FRAME_ENTRY, tree, entry.data, entry.length);
        if ((header.kind == ENTRY_FILE && !send_content(channel, full, err)) ||
            (S_ISDIR(status.st_mode) && !send_below(channel, tree, top, path, err)))
            return false;
    }
    return true;
}

bool tree_send(struct channel *channel, enum guest_tree tree, const char *top, struct error *err)
{
    return send_below(channel, tree, top, ".", err);
}
