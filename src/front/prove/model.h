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
    const char *thread; /* the cache's key for the last reply; NULL before the first */
    bool afresh;        /* take no reply from the cache */
    uint64_t cached;    /* replies that came from there */
};

/* From the options, the environment and the policy, in that order. */
bool model_open(struct model *model, const struct model_options *options, const cJSON *policy,
                bool needs_key, struct error *err);
/* Asks within the conversation. `files` gets the complete files of the reply, by name: at least
 * one. A `gist` stands for the question in the cache: it is that, without what varies by run. */
bool model_ask(struct model *model, const char *question, const char *gist, cJSON **files,
               struct error *err);
/* Asks in a new conversation. A reply that is not `usable` is an error, and is not cached. */
bool model_consult(struct model *model, const char *system, const char *question, const char *gist,
                   bool (*usable)(const char *reply), const char **reply, struct error *err);
/* The `url` and `body` that asking would send. */
bool model_preview(struct model *model, const char *question, cJSON **request, struct error *err);

/* Moves the providers' keys out of the environment, so that no child inherits them. */
void model_take_keys(void);
