/* What several commands share. Each table of options fills a struct gate_request. */
#pragma once

#include "front/gate/judge.h"

extern const struct option_spec testing_option_specs[], leniency_option_specs[];

#define JUDGING_OPTION_GROUPS(offset)                                                              \
    {leniency_option_specs, (offset)},                                                             \
        SANDBOX_OPTION_GROUPS((offset) + offsetof(struct gate_request, sandbox))

/* A record that was saved as JSON. `path` may be "-" for standard input. */
bool record_load(const char *path, cJSON **record, struct error *err);
