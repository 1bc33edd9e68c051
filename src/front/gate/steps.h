/* The steps of the project's command that are not its test runners. */
#pragma once

#include "front/gate/gate.h"

/* Compares each step on the base, the patched tree and the pinned tree. */
bool compare_steps(struct gate *gate, struct trial *trial, struct error *err);
/* If the patch rewrites the command, finds the new one, for the other two functions. */
void find_patched_command(struct gate *gate);
/* Runs what is new in it. */
bool check_patched_command(struct gate *gate, struct error *err);
/* Names the step whose failure came before a run's own, or gives `cause` as it is. */
const char *blame_step(const struct suite_description *suite, const struct outcome *outcome,
                       const char *cause);
/* Adds each step of the trial to the record's list. */
void record_steps(cJSON *list, const struct gate *gate, const struct trial *trial);
/* Whether the suite carries a step of another package, which is lost if the suite cannot run. */
bool has_foreign_step(const struct suite_description *suite);
