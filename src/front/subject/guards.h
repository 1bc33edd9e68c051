/* What a job may not see of the workspace, and what a patch may not write in it. */
#pragma once

#include "common/listing.h"
#include "front/sandbox/sandbox.h"

struct refusal {
    const char *reason, *path;
};

/* Which of the paths git tracks, or tracks something below. */
bool ask_tracked(struct sandbox *sandbox, const struct strings *paths, struct map *tracked,
                 struct error *err);
/* Fills the sandbox's `hide` and `show`, and gives the workspace without what is hidden. */
bool hide_credentials(struct sandbox *sandbox, const struct tree_listing *workspace,
                      const struct tree_listing **visible, struct error *err);
/* Refuses if `path` is a hidden credential, holds one, or lies within one. */
bool refuse_hidden(const struct sandbox *sandbox, const char *path, struct refusal *refusal);
/* Refuses if the layer that git left, which gives `patched`, writes where no patch may. */
bool guard_patch(struct sandbox *sandbox, const struct tree_listing *base,
                 const struct tree_listing *layer, const struct tree_listing *patched,
                 struct refusal *refusal, struct error *err);
