/* Trees on the wire: first a listing, then the content of the files that the receiver needs. */
#pragma once

#include "common/map.h"
#include "common/parcel.h"
#include "front/service/wire.h"

struct parcels {
    struct parcel **items; /* a directory comes before all that it holds */
    size_t count;
    struct map by_path;
    uint64_t budget, spent; /* of those that were received */
};

/* NULL, with nothing added, for a path that is taken and for what cannot be read or sent. */
struct parcel *parcels_add(struct parcels *parcels, const char *path,
                           const struct tree_entry *source);
void parcels_add_directory(struct parcels *parcels, const char *path);
/* Adds the file if it is not there. */
void parcels_set_content(struct parcels *parcels, const char *path, const char *bytes,
                         size_t length);

void parcels_send(struct wire *wire, const struct parcels *parcels);
/* Every path is plain, new, and in a directory listed earlier. The whole fits in `budget`,
 * but for the content of large files, which the receiver spends for as it takes them. */
bool parcels_receive(struct wire *wire, uint64_t budget, struct parcels *parcels,
                     struct error *err);

bool parcel_is_large(const struct parcel *parcel);
bool parcels_spend(struct parcels *parcels, uint64_t amount, struct error *err);

bool parcel_send_content(struct wire *wire, const struct parcel *parcel, struct error *err);
bool parcel_receive_content(struct wire *wire, int root, const struct parcel *parcel,
                            struct error *err);
