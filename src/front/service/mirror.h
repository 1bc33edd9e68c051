/* The service's copy of a caller's workspace. It is kept, so that the next job sends only what has
 * changed, and finds the base's results in the cache, which go by the files' path and stamps. */
#pragma once

#include "front/sandbox/sandbox.h"
#include "front/service/request.h"

struct mirror {
    const char *directory; /* ours for as long as this process lives */
    const char *files, *workspace;
    const char *spare; /* a path for this job's own use */
    struct parcels parcels;
    struct strings left_out; /* of the workspace, for their size; listed as deleted */
};

/* Takes a copy below `home` that no other job is using, and removes the least recently used. */
bool mirror_claim(const char *home, const struct service_request *request, struct mirror *mirror,
                  struct error *err);
/* Makes the copy match `parcels`, asking the client for what is missing. */
bool mirror_update(struct mirror *mirror, struct wire *wire, const struct sandbox_options *options,
                   struct error *err);
/* Says that the copy is as listed. Without this, the next job starts from nothing. */
void mirror_keep(const struct mirror *mirror);
