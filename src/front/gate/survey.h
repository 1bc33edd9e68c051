/* Asks git, in a sandbox, what a mark of the working tree needs. */
#pragma once

#include "front/gate/judge.h"

/* A record that is STOPPED, or that has HEAD's `commit`, the paths that are `changed` since, and
 * some of the directories that are `ignored` whole. */
cJSON *survey(const struct gate_request *request);
