/* --apply across the socket. The gate writes the service's copy, and the difference travels back.
 */
#pragma once

#include "common/json.h"
#include "front/service/snapshot.h"

/* Sends what became of `before` as a layer, which it builds in the new directory `layer`. */
bool delivery_send(struct wire *wire, const char *workspace, const struct tree_listing *before,
                   const char *layer, struct error *err);
/* Fills the empty directory `layer`. */
bool delivery_receive(struct wire *wire, const char *layer, struct error *err);
/* Writes the layer as a local --apply does, if it changes the record's paths and no other. */
bool delivery_apply(struct snapshot *snapshot, const char *layer, const cJSON *record,
                    struct error *err);
