/* Ways for a person to look at the sandbox of a gate's tests. */
#pragma once

#include "front/gate/judge.h"

/* --explain: prints what each suite's sandbox would hold, and runs none of the project's code. */
bool gate_explain(const struct gate_request *request, struct error *err);

typedef int record_shower(const void *context, const cJSON *record);
/* --shell: judges, shows the record, and then opens a terminal on the run that failed. Gives the
 * status that `show` gave. */
int gate_with_shell(const struct gate_request *request, record_shower *show, const void *context);
