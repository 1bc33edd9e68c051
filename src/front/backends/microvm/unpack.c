#include "front/backends/microvm/unpack.h"

#include "common/files.h"
#include "common/path.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

void unpack_finish_file(struct unpacker *unpacker)
{
    if (unpacker->file >= 0)
        futimens(unpacker->file,
                 (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = unpacker->modified}});
    close_fd(&unpacker->file);
}

static bool make_directory(int parent, const char *name, const struct entry_header *entry)
{
    SCOPED_FD made = mkdirat(parent, name, 0700) < 0
                         ? -1
                         : open_beneath(parent, name, O_RDONLY | O_DIRECTORY, 0);
    return made >= 0 && fchmod(made, entry->mode | 0700) == 0 &&
           (entry->kind != ENTRY_OPAQUE || fsetxattr(made, "user.overlay.opaque", "y", 1, 0) == 0);
}

/* Each kind is made in a way that fails if the name is taken, by a symlink for one. */
static bool make(struct unpacker *unpacker, int parent, const struct guest_message *message)
{
    const char *name = path_base(message->path);
    switch (message->entry.kind) {
    case ENTRY_FILE:
        unpacker->modified = message->entry.modified;
        unpacker->file = open_beneath(parent, name, O_WRONLY | O_CREAT | O_EXCL, 0600);
        return unpacker->file >= 0 && fchmod(unpacker->file, message->entry.mode | 0400) == 0;
    case ENTRY_LINK:
        return symlinkat(message->target, parent, name) == 0;
    case ENTRY_WHITEOUT:
        return mknodat(parent, name, S_IFCHR, 0) == 0;
    default:
        return make_directory(parent, name, &message->entry);
    }
}

bool unpack_entry(struct unpacker *unpacker, enum guest_tree tree,
                  const struct guest_message *message, struct error *err)
{
    unpack_finish_file(unpacker);
    struct arena_mark mark = arena_mark();
    SCOPED_FD parent = open_parent_beneath(unpacker->tops[tree], message->path, false);
    bool made = (parent >= 0 && make(unpacker, parent, message)) ||
                fail_errno(err, "cannot save %s", message->path);
    arena_rewind(mark);
    return made;
}

bool unpack_content(const struct unpacker *unpacker, const struct frame *frame, struct error *err)
{
    return write_all(unpacker->file, frame->bytes, frame->length) ||
           fail_errno(err, "cannot save a file");
}
