/* Writes the files that a guest sends, below one directory and nowhere else. */
#pragma once

#include "front/backends/microvm/messages.h"

struct unpacker {
    int tops[GUEST_TREES];
    int file;            /* that content goes to, or -1 */
    struct parcel entry; /* of that file: its header alone */
};

bool unpack_entry(struct unpacker *unpacker, enum guest_tree tree,
                  const struct guest_message *message, struct error *err);
bool unpack_content(const struct unpacker *unpacker, const struct frame *frame, struct error *err);
void unpack_finish_file(struct unpacker *unpacker);
