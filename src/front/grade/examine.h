/* Grades one patch: the gate's steps, on a base that holds the hidden tests. */
#pragma once

#include "front/gate/judge.h"
#include "front/grade/site.h"

/* A result's `outcome`. */
#define OUTCOME_RESOLVED "resolved"
#define OUTCOME_UNRESOLVED "unresolved"
#define OUTCOME_EMPTY "empty"
#define OUTCOME_UNAPPLIED "unapplied"
#define OUTCOME_ERROR "error"

struct examination {
    const struct site *site; /* prepared */
    const struct gate_request *settings;
    bool full; /* also run the whole suite, on a patch that resolves its task */
    bool gold; /* no result counts unless the task's own patch resolves it */
};

/* Each gives a record. One with no `outcome` is an error. */
cJSON *examine_gold(struct examination *examination);
cJSON *examine_prediction(struct examination *examination, const char *patch);
/* Of a prediction with no patch. */
cJSON *record_of_nothing(void);
