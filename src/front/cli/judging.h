/* Options that several commands share. Each table fills a struct gate_request. */
#pragma once

#include "front/gate/judge.h"

extern const struct option_spec testing_option_specs[], leniency_option_specs[];

#define JUDGING_OPTION_GROUPS(offset)                                                              \
    {leniency_option_specs, (offset)},                                                             \
        SANDBOX_OPTION_GROUPS((offset) + offsetof(struct gate_request, sandbox))
