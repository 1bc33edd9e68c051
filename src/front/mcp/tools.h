/* The tools that the MCP server offers. A call chooses what is judged, and never how. */
#pragma once

#include "front/gate/judge.h"
#include "front/prove/prove.h"

/* The operator's choices. */
struct mcp_settings {
    const char *via;          /* the service that does the work, or NULL */
    struct gate_request gate; /* `apply` permits a call to ask for that */
    struct model_options model;
    struct strings roots; /* resolved */
};

cJSON *tools_list(const struct mcp_settings *settings);
bool tool_exists(const char *name);
/* The result of tools/call. It takes over standard input, so it belongs in a child process. */
cJSON *tool_call(const struct mcp_settings *settings, const char *name, const cJSON *arguments);
cJSON *tool_failure(const char *message);
