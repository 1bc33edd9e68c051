/* What a client in the sandbox asks of the proxy. */
#pragma once

#include "common/text.h"
#include "common/url.h"

#define LARGEST_HEAD (16 * KIB)

struct request {
    const char *method; /* CONNECT, GET or HEAD */
    struct endpoint target;
    bool tunnel;
    /* The rest is for plain HTTP. */
    const char *resource; /* the path and the query */
    const char *headers;  /* to send on: they name the target, and allow no second request */
};

/* `head` runs to the end of the empty line. */
bool request_parse(const char *head, size_t length, struct request *request, struct error *err);
