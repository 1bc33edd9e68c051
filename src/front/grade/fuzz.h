/* The harness's last way to apply a patch, which is looser than the gate's. */
#pragma once

#include "common/buffer.h"
#include "front/sandbox/sandbox.h"

/* Gives an exact patch for what `patch --fuzz=5` makes of this one, or an empty one if it fails. */
bool patch_with_fuzz(struct sandbox *sandbox, const struct buffer *patch, struct buffer *exact,
                     struct error *err);
