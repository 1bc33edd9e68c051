/* The entries of a tree, as they go to and from the service and come out of a microVM. */
#pragma once

#include "common/channel.h"
#include "common/listing.h"

#define SECOND_NS 1000000000

enum parcel_kind {
    PARCEL_FILE,
    PARCEL_WITHHELD, /* may hold credentials, so it is sent only if git tracks it */
    PARCEL_LINK,
    PARCEL_DIRECTORY,
    PARCEL_DELETED,
    PARCEL_OPAQUE, /* a layer's directory; only a guest may send one */
};

/* An entry is this, then PATH NUL TARGET NUL. Equal headers promise equal content. */
struct parcel_header {
    uint64_t size, inode, modified_ns, changed_ns;
    uint32_t kind, mode;
};

struct parcel {
    struct parcel_header header;
    const char *path, *target;
    /* On the sender's side: where it lies, and what is sent in its place if not NULL. */
    const struct tree_entry *source;
    const char *content;
};

/* False for what cannot be read or sent. */
bool parcel_of(const struct tree_entry *source, const char *path, struct parcel *parcel);
bool parcel_has_content(const struct parcel *parcel);
struct buffer parcel_encode(const struct parcel *parcel);
/* False unless it is well formed, with a plain relative path. */
bool parcel_decode(const struct frame *frame, struct parcel *parcel);
/* Gives the content to `send`, a frame's worth at a time, for as long as that says to go on. */
bool parcel_pour(const struct parcel *parcel,
                 bool (*send)(void *to, const char *bytes, size_t length), void *to,
                 struct error *err);
/* A file starts empty. Fails if the name is taken, by a symlink for one. */
bool parcel_create(int root, const struct parcel *parcel, struct error *err);
/* git and build tools tell by the time what has changed. */
bool parcel_set_time(int fd, const struct parcel *parcel);
