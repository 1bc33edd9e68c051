/* The test database's URL, as text. */
#pragma once

#include "common/text.h"
#include "common/url.h"

struct database {
    struct endpoint endpoint; /* on the host, unless there is a `socket` */
    const char *socket;
    const char *name; /* where it is, without credentials; safe to show */
    unsigned inner_port;
    const char *inner_url;  /* leads to the sandbox's loopback */
    struct strings secrets; /* the password, in each spelling that a client might print */
};

/* No error quotes the URL. */
bool database_parse(const char *text, struct database *database, struct error *err);
const char *database_redact(const struct database *database, const char *text);
