/* One task of a benchmark, in SWE-bench's fields. */
#pragma once

#include "front/grade/entries.h"

struct task {
    const char *id, *place;
    const char *repo, *version, *commit;
    const char *patch, *test_patch; /* either may be empty */
    struct strings fail_to_pass, pass_to_pass;
};

bool task_read(const cJSON *value, const char *place, struct task *task, struct error *err);
