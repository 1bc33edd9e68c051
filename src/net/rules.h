/* Where the proxy may connect. These are pure functions. */
#pragma once

#include "common/text.h"
#include "common/url.h"

#include <sys/socket.h>

/* Each is HOST[:PORT], where the host may be a pattern. No port means 80 and 443. */
struct rules {
    struct strings configured; /* by the operator */
    struct strings defaults;   /* of the package managers */
};

enum reach {
    REACH_NOTHING,
    REACH_PUBLIC,
    REACH_ANY_ADDRESS, /* the operator named this very host */
};

enum reach rules_reach(const struct rules *rules, struct endpoint target);
/* Not loopback, link-local, private or otherwise special, nor an IPv6 wrapping of such a one. */
bool address_is_public(const struct sockaddr *address);
/* Whether a NO_PROXY list, or being the host's own loopback, keeps `target` from the upstream. */
bool bypasses_upstream(const char *no_proxy, struct endpoint target);
