/* Which build each run of a suite starts from, and which builds are kept.
 *
 * The base's build is cached, and serves the patched and the pinned run. The patched build serves
 * this gate's later runs on the patched tree, and goes with its scratch space. */
#pragma once

#include "front/gate/gate.h"

/* Before any run of the suite. */
void warmth_start(struct gate *gate, size_t suite);
/* Plans the patched run. `waits` is set if it should be planned again after the base has run. */
bool warmth_plan_patched(struct gate *gate, struct suite_run *patched, bool *waits,
                         struct error *err);
/* False if the base has to run for its build, even though its results are known. */
bool warmth_is_met(struct gate *gate, size_t suite);
/* Runs it to its end, and keeps its build if there is none yet. */
bool warmth_run_base(struct gate *gate, struct suite_run *base, struct error *err);
void warmth_keep_patched(struct gate *gate, const struct suite_run *patched);
