/* Each model's score, from a results file. */
#pragma once

#include "front/grade/roster.h"

/* From each model's name to the harness's own fields, and some of ours. */
bool summary_make(const struct roster *roster, int results_fd, const char *path, cJSON **summary,
                  struct error *err);
const char *summary_table(const cJSON *summary);
