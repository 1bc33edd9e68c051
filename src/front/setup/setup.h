/* Opens a sandbox: its policy, backend, network and git directories. */
#pragma once

#include "front/network/network.h"

extern const struct option_spec backend_option_specs[], explain_option_specs[];

#define SANDBOX_OPTION_GROUPS(offset)                                                              \
    {run_option_specs, (offset) + offsetof(struct sandbox_options, run)},                          \
        {backend_option_specs, (offset)},                                                          \
    {                                                                                              \
        network_option_specs, (offset) + offsetof(struct sandbox_options, network)                 \
    }

/* `workspace` overrides the option of that name, and may be NULL. */
bool sandbox_open(struct sandbox *sandbox, const struct sandbox_options *options,
                  const char *workspace, struct error *err);
/* Ends the jobs that still run. Accepts a zeroed or half-opened sandbox. */
void sandbox_close(struct sandbox *sandbox);
/* Changes whenever a setting that could affect a job's result does. */
const char *sandbox_fingerprint(const struct sandbox *sandbox);
/* Fills the record's `sandbox` member. */
void sandbox_describe(const struct sandbox *sandbox, cJSON *description);
