/* One POST. Redirects are never followed, for they would carry the key elsewhere. */
#pragma once

#include "common/buffer.h"
#include "common/text.h"

struct response {
    long status;         /* 0 if no whole reply came */
    const char *failure; /* why not */
    struct buffer body;
    bool worth_retrying;
    double retry_after; /* seconds; negative if the server named none */
};

struct response http_post(const char *url, const struct strings *headers, const char *body,
                          long timeout_ms);
