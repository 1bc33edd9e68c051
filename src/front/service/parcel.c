#include "front/service/parcel.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000
/* A file this fresh could change again and keep its stamps. */
#define SETTLED_SECONDS 2
/* What an entry counts for beside its content: a block on disk, and its listing in memory. */
#define ENTRY_COST (4 * KIB)
#define LISTING_WEIGHT 16

static struct parcel *add(struct parcels *parcels, struct parcel parcel)
{
    struct parcel *added = arena_new(struct parcel, 1);
    *added = parcel;
    list_push(parcels, added);
    map_put(&parcels->by_path, added->path, added);
    return added;
}

static struct parcel_header file_header(const struct tree_entry *file)
{
    struct parcel_header header = {
        file->stamp.size,       file->stamp.inode, file->stamp.modified_ns,
        file->stamp.changed_ns, PARCEL_FILE,       file->mode & 0777,
    };
    if (header.changed_ns / SECOND_NS + SETTLED_SECONDS >= (uint64_t)time(NULL))
        randombytes_buf(&header.changed_ns, sizeof header.changed_ns);
    return header;
}

struct parcel *parcels_add(struct parcels *parcels, const char *path,
                           const struct tree_entry *source)
{
    const char *place = path_join(source->root, source->path);
    struct parcel parcel = {.path = path, .target = "", .source = source};
    if (map_get(&parcels->by_path, path))
        return NULL;
    if (S_ISDIR(source->mode) || source->whiteout)
        parcel.header.kind = source->whiteout ? PARCEL_DELETED : PARCEL_DIRECTORY;
    else if (S_ISLNK(source->mode) && (parcel.target = link_target(AT_FDCWD, place)))
        parcel.header.kind = PARCEL_LINK;
    else if (S_ISREG(source->mode) && access(place, R_OK) == 0)
        parcel.header = file_header(source);
    else
        return NULL;
    return add(parcels, parcel);
}

void parcels_add_directory(struct parcels *parcels, const char *path)
{
    if (!map_get(&parcels->by_path, path))
        add(parcels, (struct parcel){.header.kind = PARCEL_DIRECTORY, .path = path, .target = ""});
}

void parcels_set_content(struct parcels *parcels, const char *path, const char *bytes,
                         size_t length)
{
    struct parcel *parcel = map_get(&parcels->by_path, path);
    if (!parcel)
        parcel = add(parcels, (struct parcel){.path = path});
    parcel->header = (struct parcel_header){
        .size = length, .kind = PARCEL_FILE, .mode = parcel->header.mode | 0644};
    const char *digest = digest_of(bytes, length);
    sodium_hex2bin((unsigned char *)&parcel->header.changed_ns, sizeof(uint64_t), digest,
                   2 * sizeof(uint64_t), NULL, NULL, NULL);
    parcel->target = "";
    parcel->content = bytes;
}

bool parcel_has_content(const struct parcel *parcel)
{
    return parcel->header.kind == PARCEL_FILE || parcel->header.kind == PARCEL_WITHHELD;
}

void parcels_send(struct wire *wire, const struct parcels *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        const struct parcel *parcel = parcels->items[i];
        struct arena_mark mark = arena_mark();
        struct buffer entry = {0};
        buffer_add(&entry, &parcel->header, sizeof parcel->header);
        buffer_add(&entry, parcel->path, strlen(parcel->path) + 1);
        buffer_add(&entry, parcel->target, strlen(parcel->target) + 1);
        wire_send(wire, MESSAGE_ENTRY, entry.data, entry.length);
        arena_rewind(mark);
    }
    wire_send(wire, MESSAGE_LISTED, "", 0);
}

static bool decode(const struct frame *frame, struct parcel *parcel)
{
    if (frame->length < sizeof parcel->header + 2 || frame->bytes[frame->length - 1] != '\0')
        return false;
    size_t length = frame->length - sizeof parcel->header;
    memcpy(&parcel->header, frame->bytes, sizeof parcel->header);
    parcel->path = text_copy(frame->bytes + sizeof parcel->header, length);
    parcel->target = parcel->path + strlen(parcel->path) + 1;
    /* So that a directory is never replaced by itself, and never loses what it holds. */
    if (!parcel_has_content(parcel))
        parcel->header = (struct parcel_header){.kind = parcel->header.kind};
    return parcel->target < parcel->path + length && parcel->header.kind <= PARCEL_DELETED &&
           parcel->header.mode <= 0777 &&
           (parcel->header.kind == PARCEL_LINK) == (*parcel->target != '\0') &&
           strlen(parcel->path) < PATH_MAX && path_is_plain(parcel->path);
}

static bool has_place(const struct parcels *parcels, const char *path)
{
    const struct parcel *parent = map_get(&parcels->by_path, path_parent(path));
    return !map_get(&parcels->by_path, path) &&
           (!strchr(path, '/') || (parent && parent->header.kind == PARCEL_DIRECTORY));
}

bool parcels_receive(struct wire *wire, uint64_t budget, struct parcels *parcels, struct error *err)
{
    *parcels = (struct parcels){0};
    for (uint64_t left = budget;;) {
        enum message type;
        struct frame frame;
        struct parcel parcel = {0};
        if (!wire_peek(wire, &type, err))
            return false;
        if (type != MESSAGE_ENTRY)
            return wire_receive(wire, MESSAGE_LISTED, &frame, err);
        if (!wire_receive(wire, MESSAGE_ENTRY, &frame, err))
            return false;
        if (!decode(&frame, &parcel) || !has_place(parcels, parcel.path))
            return fail(err, "a malformed entry came");
        if (__builtin_sub_overflow(left, ENTRY_COST + LISTING_WEIGHT * frame.length, &left) ||
            __builtin_sub_overflow(left, parcel.header.size, &left))
            return fail(err,
                        "the tree is larger than the %s that the service takes; remove build "
                        "output from it, or ask for a larger service.max_snapshot",
                        format_size(budget));
        add(parcels, parcel);
    }
}

static int open_source(const struct tree_entry *source)
{
    SCOPED_FD root = open(source->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return root < 0 ? -1 : open_beneath(root, source->path, O_RDONLY | O_NONBLOCK, 0);
}

bool parcel_send_content(struct wire *wire, const struct parcel *parcel, struct error *err)
{
    uint64_t size = parcel->header.size;
    if (parcel->content) {
        for (size_t sent = 0; sent < size; sent += FRAME_LARGEST)
            wire_send(wire, MESSAGE_CONTENT, parcel->content + sent, size - sent);
        return true;
    }
    SCOPED_FD fd = open_source(parcel->source);
    char chunk[FRAME_LARGEST];
    for (ssize_t got = 0; size && !wire->broken; size -= (size_t)got) {
        got = fd < 0 ? -1 : read(fd, chunk, size < sizeof chunk ? size : sizeof chunk);
        if (got <= 0)
            return fail(err, "%s changed while it was being sent; run again", parcel->source->path);
        wire_send(wire, MESSAGE_CONTENT, chunk, (size_t)got);
    }
    return true;
}

static bool create_in(int parent, const char *name, const struct parcel *parcel)
{
    if (parcel->header.kind == PARCEL_LINK)
        return symlinkat(parcel->target, parent, name) == 0;
    if (parcel->header.kind == PARCEL_DIRECTORY)
        return mkdirat(parent, name, 0777) == 0;
    mode_t mode = parcel_has_content(parcel) ? S_IFREG | parcel->header.mode | 0600 : S_IFCHR;
    return mknodat(parent, name, mode, 0) == 0;
}

bool parcel_create(int root, const struct parcel *parcel, struct error *err)
{
    SCOPED_FD parent = open_parent_beneath(root, parcel->path, false);
    return (parent >= 0 && create_in(parent, path_base(parcel->path), parcel)) ||
           fail_errno(err, "cannot create a copy of %s", parcel->path);
}

bool parcel_receive_content(struct wire *wire, int root, const struct parcel *parcel,
                            struct error *err)
{
    SCOPED_FD fd = open_beneath(root, parcel->path, O_WRONLY | O_TRUNC, 0);
    struct frame piece;
    for (uint64_t left = parcel->header.size; left; left -= piece.length) {
        if (!wire_receive(wire, MESSAGE_CONTENT, &piece, err))
            return false;
        if (piece.length == 0 || piece.length > left)
            return fail(err, "%s came in another size than was listed", parcel->path);
        if (!write_all(fd, piece.bytes, piece.length))
            return fail_errno(err, "cannot write a copy of %s", parcel->path);
    }
    /* git and build tools tell by the time what has changed. */
    uint64_t modified = parcel->header.modified_ns;
    const struct timespec times[] = {
        {.tv_nsec = UTIME_OMIT}, {(time_t)(modified / SECOND_NS), (long)(modified % SECOND_NS)}};
    return !modified || futimens(fd, times) == 0 ||
           fail_errno(err, "cannot write a copy of %s", parcel->path);
}
