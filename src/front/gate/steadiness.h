/* What other gates saw when they reran a test on a base. */
#pragma once

#include "front/gate/rerun.h"

/* Gives the suspects what is known of them, and keeps what they add to it. A test that passed
 * `enough` times in a row has been mended. */
void share_steadiness(const struct gate *gate, size_t suite, struct suspects *suspects,
                      unsigned enough);
