/* Decides which large files a copy goes without, so that it fits the service's bound. */
#pragma once

#include "front/sandbox/sandbox.h"
#include "front/service/parcels.h"

/* Whether all the large files fit. */
bool large_files_fit(const struct parcels *parcels);
/* Gives the entries to leave out: the largest of those that git ignores. Fails if the rest are
 * still too large. The sandbox's workspace is the copy of `tree`, with its small files in place. */
bool choose_left_out(struct sandbox *sandbox, const char *tree, struct parcels *parcels,
                     struct strings *left_out, struct error *err);
