#include "common/parcel.h"

#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool parcel_of(const struct tree_entry *source, const char *path, struct parcel *parcel)
{
    const char *place = path_join(source->root, source->path);
    struct parcel_header header = {.mode = source->mode & 0777};
    const char *target = S_ISLNK(source->mode) ? link_target(AT_FDCWD, place) : NULL;
    if (S_ISDIR(source->mode))
        header.kind = source->opaque ? PARCEL_OPAQUE : PARCEL_DIRECTORY;
    else if (source->whiteout || target)
        header.kind = target ? PARCEL_LINK : PARCEL_DELETED;
    else if (S_ISREG(source->mode) && access(place, R_OK) == 0)
        header = (struct parcel_header){
            source->stamp.size,       source->stamp.inode, source->stamp.modified_ns,
            source->stamp.changed_ns, PARCEL_FILE,         header.mode};
    else
        return false;
    *parcel = (struct parcel){header, path, target ? target : "", source, NULL};
    return true;
}

bool parcel_has_content(const struct parcel *parcel)
{
    return parcel->header.kind == PARCEL_FILE || parcel->header.kind == PARCEL_WITHHELD;
}

struct buffer parcel_encode(const struct parcel *parcel)
{
    struct buffer entry = {0};
    buffer_add(&entry, &parcel->header, sizeof parcel->header);
    buffer_add(&entry, parcel->path, strlen(parcel->path) + 1);
    buffer_add(&entry, parcel->target, strlen(parcel->target) + 1);
    return entry;
}

bool parcel_decode(const struct frame *frame, struct parcel *parcel)
{
    if (frame->length < sizeof parcel->header + 2 || frame->bytes[frame->length - 1] != '\0')
        return false;
    size_t length = frame->length - sizeof parcel->header;
    memcpy(&parcel->header, frame->bytes, sizeof parcel->header);
    parcel->path = text_copy(frame->bytes + sizeof parcel->header, length);
    parcel->target = parcel->path + strlen(parcel->path) + 1;
    return parcel->target < parcel->path + length && parcel->header.kind <= PARCEL_OPAQUE &&
           parcel->header.mode <= 0777 &&
           (parcel->header.kind == PARCEL_LINK) == (*parcel->target != '\0') &&
           strlen(parcel->path) < PATH_MAX && path_is_plain(parcel->path);
}

bool parcel_pour(const struct parcel *parcel,
                 bool (*send)(void *to, const char *bytes, size_t length), void *to,
                 struct error *err)
{
    SCOPED_FD root = parcel->content ? -1 : open_root(parcel->source->root);
    SCOPED_FD fd =
        root < 0 ? -1 : open_beneath(root, parcel->source->path, O_RDONLY | O_NONBLOCK, 0);
    char chunk[FRAME_LARGEST];
    for (uint64_t sent = 0, size = parcel->header.size; sent < size;) {
        size_t wanted = size - sent < sizeof chunk ? size - sent : sizeof chunk;
        ssize_t got = parcel->content ? (ssize_t)wanted : fd < 0 ? -1 : read(fd, chunk, wanted);
        if (got <= 0)
            return fail(err, "%s changed while it was being sent; run again", parcel->source->path);
        if (!send(to, parcel->content ? parcel->content + sent : chunk, (size_t)got))
            break;
        sent += (uint64_t)got;
    }
    return true;
}

static bool create_in(int parent, const char *name, const struct parcel *parcel)
{
    if (parcel->header.kind == PARCEL_LINK)
        return symlinkat(parcel->target, parent, name) == 0;
    if (parcel->header.kind == PARCEL_DELETED)
        return make_whiteout(parent, name);
    if (parcel_has_content(parcel))
        return mknodat(parent, name, S_IFREG | parcel->header.mode | 0600, 0) == 0;
    return mkdirat(parent, name, 0777) == 0;
}

bool parcel_create(int root, const struct parcel *parcel, struct error *err)
{
    SCOPED_FD parent = open_parent_beneath(root, parcel->path, false);
    return (parent >= 0 && create_in(parent, path_base(parcel->path), parcel)) ||
           fail_errno(err, "cannot create a copy of %s", parcel->path);
}

bool parcel_set_time(int fd, const struct parcel *parcel)
{
    uint64_t modified = parcel->header.modified_ns;
    const struct timespec times[] = {
        {.tv_nsec = UTIME_OMIT}, {(time_t)(modified / SECOND_NS), (long)(modified % SECOND_NS)}};
    return !modified || futimens(fd, times) == 0;
}
