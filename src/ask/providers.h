/* The APIs that a model's server may speak. Adding one is a row in providers.c. */
#pragma once

#include "common/protocol/ask.h"

struct answer {
    const char *text;
    const char *refusal; /* the model's reason, "" if it gave none, or NULL */
    bool cut_off;
    double input_tokens, output_tokens;
};

struct provider {
    const char *name, *key_variable;
    const char *key_header, *other_header;
    const char *(*url)(const char *base);
    void (*fill_body)(const struct ask_request *request, cJSON *body);
    /* False if the reply is not of this API. */
    bool (*read)(const cJSON *reply, struct answer *answer);
    /* Changes a body that was refused with this message, if another form may do. May be NULL. */
    bool (*adapt)(cJSON *body, const char *message);
};

/* NULL for a name that is none. */
const struct provider *provider_named(const char *name);
