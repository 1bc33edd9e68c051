/* Tool calls in progress. Each runs in a child, which writes its own messages to a pipe. */
#pragma once

#include "front/mcp/tools.h"

#define MOST_CALLS 16
#define LONGEST_CALL_ID 256

struct call {
    pid_t pid; /* 0 for a free place */
    int messages;
    char id[LONGEST_CALL_ID];
    bool stateless, cancelled;
};

/* `call` has its id and `stateless` set. */
bool call_start(struct call *call, const struct mcp_settings *settings, const cJSON *params,
                struct error *err);
/* Passes on what the child has written, in whole lines, and frees the place once it has ended. */
void call_relay(struct call *call);
void call_cancel(struct call *call);
/* The stateless revision of the protocol marks each result as final. */
void send_result(int fd, const char *id, bool stateless, cJSON *result);
