/* The jobs of a grading: which prediction goes with which task. */
#pragma once

#include "common/map.h"
#include "front/batch/jobs.h"
#include "front/grade/entries.h"

#define GOLD_MODEL "gold"

/* The `own` of a job. */
struct submission {
    const struct entry *entry; /* the prediction; for the task's own patch, the task */
    const struct entry *task;
    const char *instance, *model; /* NULL where the entry does not say */
    const char *fault;            /* why it cannot be graded, or NULL */
    bool is_gold;
};

struct roster {
    struct strings instances; /* every task's id */
    struct batch_jobs jobs;   /* a base is a task */
};

/* With no `predictions`, `gold` takes every task; with them, those that have one. */
bool roster_load(const char *tasks, const char *predictions, bool gold, struct roster *roster,
                 struct error *err);
/* "" if it has none. */
bool submission_patch(const struct submission *submission, const char **patch, struct error *err);
