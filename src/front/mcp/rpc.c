#include "front/mcp/rpc.h"

#include "common/files.h"

#include <string.h>

/* A write fails only when the client has gone, which the server sees as the end of its input. */
static void send_message(int fd, const char *head, const char *key, const cJSON *body)
{
    const char *line =
        text_format("{\"jsonrpc\":\"2.0\",%s,\"%s\":%s}\n", head, key, json_print(body));
    write_all(fd, line, strlen(line));
}

void rpc_send_result(int fd, const char *id, cJSON *result)
{
    send_message(fd, text_format("\"id\":%s", id), "result", result);
}

void rpc_send_error(int fd, const char *id, enum rpc_error code, const char *message, cJSON *data)
{
    cJSON *error = cJSON_CreateObject();
    json_set_number(error, "code", code);
    json_set_text(error, "message", message);
    json_set(error, "data", data);
    send_message(fd, text_format("\"id\":%s", id), "error", error);
}

void rpc_send_notification(int fd, const char *method, cJSON *params)
{
    send_message(fd, text_format("\"method\":\"%s\"", method), "params", params);
}
