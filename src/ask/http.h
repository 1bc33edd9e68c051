/* One request. Redirects are never followed, for they would carry the key elsewhere. */
#pragma once

#include "common/buffer.h"
#include "common/text.h"

struct request {
    const char *method, *url;
    struct strings headers;
    const char *body; /* NULL for none */
    long timeout_ms;
    size_t largest_reply;
};

struct response {
    long status;         /* 0 if no whole reply came */
    const char *failure; /* why not */
    struct buffer headers, body;
    bool worth_retrying;
    double retry_after; /* seconds; negative if the server named none */
};

struct response http_send(const struct request *request);
/* NULL if the response has none of that name. */
const char *http_header(const struct response *response, const char *name);
/* Sleeps before the next try, unless the server asks for too long a wait. */
bool http_wait(const struct response *response, int retries, struct error *err);
const char *without_key(const char *text, const char *key);
