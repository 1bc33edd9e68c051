/* A test that finished on the base gets a time budget, so that a hang costs seconds. */
#pragma once

#include "front/gate/gate.h"

/* The `budgets` of a run, from the facts of the base's. `base` may be NULL. */
struct budget_list budgets_from(const struct gate *gate, const struct results_reply *base);
/* For a run that started before the base had run, and so without budgets: if it takes far longer
 * than the base did, starts it again with them. */
bool impose_budgets(struct gate *gate, const struct results_reply *base, struct suite_run *run,
                    struct error *err);
