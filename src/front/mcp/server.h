/* The Model Context Protocol over standard input and output, with a handshake or without. */
#pragma once

#include "front/mcp/tools.h"

/* Serves until the input ends and the calls in progress have been answered. */
bool mcp_serve(const struct mcp_settings *settings, struct error *err);
