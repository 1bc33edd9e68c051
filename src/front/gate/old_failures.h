/* A failure on the base excuses only itself: the same test, failing in the same way. */
#pragma once

#include "front/gate/rerun.h"

/* Judges the tests that fail on both trees. One that turns out to pass on the base joins the
 * suspects. */
bool judge_old_failures(struct gate *gate, struct trial *trial, const struct strings *ids,
                        struct suspects *suspects, struct error *err);
