/* Runs a suite's other steps around its runner, in the same sandbox, and reads how they went. */
#pragma once

#include "inspect/frameworks/framework.h"

/* The steps of the request's suite. Those that this run leaves out are marked as skipped. */
struct suite_step_list steps_of_run(const struct plan_request *request);
/* Wraps the command that the adapter planned. */
bool steps_plan(struct plan *plan, struct error *err);
void steps_read(struct results *results);
/* Pins the scripts and the configuration of the suite's steps. */
void steps_pin(const struct suite_description *suite, const struct changed_file *file,
               struct pin *pin);
