/* All that grading one patch takes, in a form that can go to the service. */
#pragma once

#include "common/protocol/message.h"
#include "front/gate/judge.h"

/* clang-format off */
MESSAGE(assignment,
    (REQUIRED, json, task) (REQUIRED, text, place) /* where the task was read */
    (OPTIONAL, json, environment)                  /* its entry in --environments */
    (OPTIONAL, text, patch)                        /* none for the task's own */
    (OPTIONAL, flag, full) (OPTIONAL, flag, gold))
/* clang-format on */

/* Gives the record. `directory` is what the task's jobs share, and `objects` are git's. */
cJSON *assignment_do(const struct assignment *assignment, const struct gate_request *settings,
                     const char *objects, const char *directory);
/* The same for a caller of the service, who may use only the environments that its policy shows. */
cJSON *assignment_serve(const struct gate_request *settings, const char *path, const char *objects,
                        const char *directory);
