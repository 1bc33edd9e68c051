/* The install phase's HTTP and CONNECT proxy. */
#pragma once

#include "common/protocol/net.h"

/* Serves one connection. What it refuses, or cannot reach, becomes a line on standard output:
 * "refused HOST:PORT" or "failed REASON". */
void proxy_serve(const struct proxy_settings *settings, int client);
