/* The registries that the operator's package managers are set to use. The repository has no say. */
#pragma once

#include "front/sandbox/sandbox.h"

#define PROXY_PORT 3128
#define PROXY_URL "http://127.0.0.1:3128"

struct registries {
    struct strings configured, defaults; /* HOST:PORT, or a pattern */
    struct exposure exposure;            /* the same settings for a sandbox, without credentials */
    const char *proxy;                   /* an upstream proxy that a manager names, or NULL */
    bool have_credentials;
};

/* Our PATH without the repository's directories, for programs that run on the host. */
const char *operator_path(const struct sandbox *sandbox);
/* Of the managers that `command` names, or of all if it names none. */
bool registries_read(struct sandbox *sandbox, const struct strings *command,
                     struct registries *registries, struct error *err);
