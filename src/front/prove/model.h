/* The model, by way of testcell-ask. */
#pragma once

#include "common/json.h"
#include "common/options.h"
#include "common/protocol/ask.h"

struct model_options {
    const char *provider, *name;
    uint64_t max_requests, timeout_ms;
};

extern const struct option_spec model_option_specs[];

struct model {
    struct ask_request request; /* with the conversation so far, and the requests that are left */
    uint64_t requests, input_tokens, output_tokens;
};

/* From the options, the environment and the policy, in that order. */
bool model_open(struct model *model, const struct model_options *options, const cJSON *policy,
                bool needs_key, struct error *err);
/* Asks within the conversation. `files` gets the complete files of the reply, by name: at least
 * one.
 */
bool model_ask(struct model *model, const char *question, cJSON **files, struct error *err);
/* The `url` and `body` that asking would send. */
bool model_preview(struct model *model, const char *question, cJSON **request, struct error *err);

/* Moves the providers' keys out of the environment, so that no child inherits them. */
void model_take_keys(void);
