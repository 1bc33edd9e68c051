/* Trees on the wire: first a listing, then the content of the files that the receiver needs. */
#pragma once

#include "common/listing.h"
#include "common/map.h"
#include "front/service/wire.h"

enum parcel_kind {
    PARCEL_FILE,
    PARCEL_WITHHELD, /* may hold credentials, so it is sent only if git tracks it */
    PARCEL_LINK,
    PARCEL_DIRECTORY,
    PARCEL_DELETED,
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

struct parcels {
    struct parcel **items; /* a directory comes before all that it holds */
    size_t count;
    struct map by_path;
};

/* NULL, with nothing added, for a path that is taken and for what cannot be read or sent. */
struct parcel *parcels_add(struct parcels *parcels, const char *path,
                           const struct tree_entry *source);
void parcels_add_directory(struct parcels *parcels, const char *path);
/* Adds the file if it is not there. */
void parcels_set_content(struct parcels *parcels, const char *path, const char *bytes,
                         size_t length);
bool parcel_has_content(const struct parcel *parcel);

void parcels_send(struct wire *wire, const struct parcels *parcels);
/* Every path is plain, new, and in a directory listed earlier. The whole fits in `budget`. */
bool parcels_receive(struct wire *wire, uint64_t budget, struct parcels *parcels,
                     struct error *err);

bool parcel_send_content(struct wire *wire, const struct parcel *parcel, struct error *err);
/* A file starts empty. Fails if the name is taken. */
bool parcel_create(int root, const struct parcel *parcel, struct error *err);
bool parcel_receive_content(struct wire *wire, int root, const struct parcel *parcel,
                            struct error *err);
