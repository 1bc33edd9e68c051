#include "front/backends/microvm/unpack.h"

#include "common/files.h"
#include "common/overlay.h"

void unpack_finish_file(struct unpacker *unpacker)
{
    if (unpacker->file >= 0)
        parcel_set_time(unpacker->file, &unpacker->entry);
    close_fd(&unpacker->file);
}

bool unpack_entry(struct unpacker *unpacker, enum guest_tree tree,
                  const struct guest_message *message, struct error *err)
{
    unpack_finish_file(unpacker);
    const struct parcel *entry = &message->entry;
    uint32_t kind = entry->header.kind;
    if (!parcel_create(unpacker->tops[tree], entry, err))
        return false;
    if (kind == PARCEL_LINK || kind == PARCEL_DELETED)
        return true;
    unpacker->entry.header = entry->header;
    unpacker->file = open_beneath(unpacker->tops[tree], entry->path,
                                  kind == PARCEL_FILE ? O_WRONLY : O_RDONLY, 0);
    return (fchmod(unpacker->file, entry->header.mode | (kind == PARCEL_FILE ? 0400 : 0700)) == 0 &&
            (kind != PARCEL_OPAQUE || make_opaque(unpacker->file))) ||
           fail_errno(err, "cannot save %s", entry->path);
}

bool unpack_content(const struct unpacker *unpacker, const struct frame *frame, struct error *err)
{
    return write_all(unpacker->file, frame->bytes, frame->length) ||
           fail_errno(err, "cannot save a file");
}
