/* JSON-RPC messages, one a line. An id is given as its JSON text. */
#pragma once

#include "common/json.h"

enum rpc_error {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

void rpc_send_result(int fd, const char *id, cJSON *result);
/* `data` may be NULL. */
void rpc_send_error(int fd, const char *id, enum rpc_error code, const char *message, cJSON *data);
void rpc_send_notification(int fd, const char *method, cJSON *params);
