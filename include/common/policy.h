/* The operator's policy. policy/schemas/policy.json lists its keys. */
#pragma once

#include "common/json.h"

/* The default profile, then the host's file, then the user's, then `chosen` (a profile's name, a
 * file, or NULL). Objects merge, lists add up, and other values are replaced by the later one. */
bool policy_load(const char *chosen, cJSON **policy, struct error *err);
