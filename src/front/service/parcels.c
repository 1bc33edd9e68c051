#include "front/service/parcels.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"

#include <string.h>
#include <time.h>

/* A file this fresh could change again and keep its stamps. */
#define SETTLED_SECONDS 2
/* What an entry counts for beside its content: a block on disk, and its listing in memory. */
#define ENTRY_COST (4 * KIB)
#define LISTING_WEIGHT 16
#define LARGE_FILE MIB

static struct parcel *add(struct parcels *parcels, struct parcel parcel)
{
    struct parcel *added = arena_new(struct parcel, 1);
    *added = parcel;
    list_push(parcels, added);
    map_put(&parcels->by_path, added->path, added);
    return added;
}

struct parcel *parcels_add(struct parcels *parcels, const char *path,
                           const struct tree_entry *source)
{
    struct parcel parcel;
    if (map_get(&parcels->by_path, path) || !parcel_of(source, path, &parcel))
        return NULL;
    if (parcel.header.changed_ns / SECOND_NS + SETTLED_SECONDS >= (uint64_t)time(NULL))
        randombytes_buf(&parcel.header.changed_ns, sizeof parcel.header.changed_ns);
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

void parcels_send(struct wire *wire, const struct parcels *parcels)
{
    for (size_t i = 0; i < parcels->count; i++) {
        struct arena_mark mark = arena_mark();
        struct buffer entry = parcel_encode(parcels->items[i]);
        wire_send(wire, MESSAGE_ENTRY, entry.data, entry.length);
        arena_rewind(mark);
    }
    wire_send(wire, MESSAGE_LISTED, "", 0);
}

static bool has_place(const struct parcels *parcels, const char *path)
{
    const struct parcel *parent = map_get(&parcels->by_path, path_parent(path));
    return !map_get(&parcels->by_path, path) &&
           (!strchr(path, '/') || (parent && parent->header.kind == PARCEL_DIRECTORY));
}

bool parcel_is_large(const struct parcel *parcel)
{
    return parcel->header.size >= LARGE_FILE;
}

bool parcels_spend(struct parcels *parcels, uint64_t amount, struct error *err)
{
    if (amount > parcels->budget - parcels->spent)
        return fail(err,
                    "the tree is larger than the %s that the service takes; remove build "
                    "output from it, or ask for a larger service.max_snapshot",
                    format_size(parcels->budget));
    parcels->spent += amount;
    return true;
}

bool parcels_receive(struct wire *wire, uint64_t budget, struct parcels *parcels, struct error *err)
{
    *parcels = (struct parcels){.budget = budget};
    for (;;) {
        enum message type;
        struct frame frame;
        struct parcel parcel = {0};
        if (!wire_peek(wire, &type, err))
            return false;
        if (type != MESSAGE_ENTRY)
            return wire_receive(wire, MESSAGE_LISTED, &frame, err);
        if (!wire_receive(wire, MESSAGE_ENTRY, &frame, err))
            return false;
        if (!parcel_decode(&frame, &parcel) || parcel.header.kind == PARCEL_OPAQUE ||
            !has_place(parcels, parcel.path))
            return fail(err, "a malformed entry came");
        /* So that a directory is never replaced by itself, and never loses what it holds. */
        if (!parcel_has_content(&parcel))
            parcel.header = (struct parcel_header){.kind = parcel.header.kind};
        if (!parcels_spend(parcels, ENTRY_COST + LISTING_WEIGHT * frame.length, err) ||
            (!parcel_is_large(&parcel) && !parcels_spend(parcels, parcel.header.size, err)))
            return false;
        add(parcels, parcel);
    }
}

static bool send_piece(void *to, const char *bytes, size_t length)
{
    struct wire *wire = to;
    wire_send(wire, MESSAGE_CONTENT, bytes, length);
    return !wire->broken;
}

bool parcel_send_content(struct wire *wire, const struct parcel *parcel, struct error *err)
{
    return parcel_pour(parcel, send_piece, wire, err);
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
    return parcel_set_time(fd, parcel) ||
           fail_errno(err, "cannot write a copy of %s", parcel->path);
}
