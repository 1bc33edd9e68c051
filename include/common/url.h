/* URLs and HOST:PORT pairs, as text. Nothing here touches the network. */
#pragma once

#include <stdbool.h>

struct endpoint {
    const char *host; /* in lower case; an IPv6 address has no brackets */
    unsigned port;    /* 0 if none was given */
};

/* Each part is as it was written, and "" if it is absent. */
struct url {
    const char *scheme; /* in lower case */
    const char *userinfo;
    const char *authority; /* without the userinfo */
    const char *path;
    const char *query; /* without the question mark */
};

/* HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. */
bool endpoint_parse(const char *text, struct endpoint *endpoint);
/* The same, or `*.DOMAIN` or `*` in place of the host. */
bool endpoint_parse_pattern(const char *text, struct endpoint *endpoint);
const char *endpoint_text(struct endpoint endpoint);

/* SCHEME://[USERINFO@]AUTHORITY[PATH][?QUERY]. A fragment is dropped. */
bool url_split(const char *text, struct url *url);
const char *url_text(const struct url *url);
/* Where an http or https URL leads. */
bool url_web_endpoint(const struct url *url, struct endpoint *endpoint);
/* A malformed escape, and that of NUL, stay as they are. */
const char *percent_decode(const char *text);
const char *percent_encode(const char *text);
