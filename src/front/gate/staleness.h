/* A cached pass may go stale by time alone, as when a certificate expires. Reruns show that for a
 * few failures. This is for the damage that is not rerun. */
#pragma once

#include "front/gate/gate.h"

/* Runs the base again if that could excuse the patch. */
bool refresh_stale_base(struct gate *gate, struct trial *trial, struct error *err);
/* Whether a test that the patched run lost passes alone on the base, and is lost in the same way
 * alone with the patch. */
bool confirm_damage(struct gate *gate, const struct trial *trial, bool *confirmed,
                    struct error *err);
