/* Tests whose ids vary from run to run, as when a parameter is random. Two runs of the base show
 * which part of an id varies, and every run then has "..." in its place. */
#pragma once

#include "front/gate/gate.h"

/* Runs the base again, if ids that changed would otherwise count against the patch. */
bool steady_varying_ids(struct gate *gate, struct trial *trial, struct error *err);
/* Gives any further run of the trial's suite the same ids. */
void steady_ids(const struct trial *trial, struct outcome *outcome);
/* Gives a rerun the form and the ids of the trial's own runs. */
void conform_to_trial(const struct trial *trial, struct outcome *outcome);
/* The `only` that runs these tests. One whose id varies cannot be named, so it takes them all. */
struct strings selection_of(const struct trial *trial, const struct strings *ids);
/* Whether its runner heeds an `only` at all. */
bool can_select(const struct gate *gate, const struct trial *trial);
