#include "front/mcp/server.h"

#include "common/version.h"
#include "front/mcp/calls.h"
#include "front/mcp/rpc.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_MESSAGE (128 * MIB)
#define LIST_LIFETIME_MS 3600000
#define META(key) "io.modelcontextprotocol/" key

/* The first is stateless; the others begin with `initialize`. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};

struct server {
    const struct mcp_settings *settings;
    struct call calls[MOST_CALLS];
    char *input; /* LONGEST_MESSAGE bytes, of which only those in use take memory */
    size_t length;
    bool overlong; /* the rest of this line is being dropped */
};

struct request {
    const char *id, *method;
    const cJSON *params;
    bool stateless;
};

static cJSON *version_list(void)
{
    return cJSON_CreateStringArray(versions, (int)COUNT_OF(versions) - 1);
}

static cJSON *introduce(const struct request *request)
{
    cJSON *result = cJSON_CreateObject(), *identity = cJSON_CreateObject();
    json_set_text(identity, "name", "testcell");
    json_set_text(identity, "version", TESTCELL_VERSION);
    json_object_at(json_object_at(result, "capabilities"), "tools");
    if (request->stateless) {
        json_set(result, "supportedVersions", version_list());
        json_set(json_object_at(result, "_meta"), META("serverInfo"), identity);
    } else {
        const char *asked = json_text(request->params, "protocolVersion", "");
        json_set_text(result, "protocolVersion",
                      text_in(asked, versions + 1) ? asked : versions[1]);
        json_set(result, "serverInfo", identity);
    }
    return result;
}

static void refuse(const struct request *request, enum rpc_error code, const char *message)
{
    rpc_send_error(STDOUT_FILENO, request->id, code, message, NULL);
}

static void start_call(struct server *server, const struct request *request)
{
    const char *name = json_text(request->params, "name", "");
    const cJSON *arguments = json_get(request->params, "arguments");
    if (!tool_exists(name) || (arguments && !cJSON_IsObject(arguments))) {
        refuse(request, RPC_INVALID_PARAMS,
               "name a tool from tools/list, with an object of arguments");
        return;
    }
    struct call *call = server->calls;
    while (call < server->calls + MOST_CALLS && call->pid)
        call++;
    struct error err;
    error_set(&err, 0, "%d calls are in progress; try again when one has ended", MOST_CALLS);
    if (call < server->calls + MOST_CALLS) {
        snprintf(call->id, sizeof call->id, "%s", request->id);
        call->stateless = request->stateless;
        if (call_start(call, server->settings, request->params, &err))
            return;
    }
    send_result(STDOUT_FILENO, request->id, request->stateless, tool_failure(err.message));
}

static void answer(struct server *server, const struct request *request)
{
    cJSON *result = cJSON_CreateObject();
    if (text_equal(request->method, "tools/call")) {
        start_call(server, request);
        return;
    }
    if (text_is(request->method, "initialize", "server/discover")) {
        result = introduce(request);
    } else if (text_equal(request->method, "tools/list")) {
        json_set(result, "tools", tools_list(server->settings));
    } else if (!text_equal(request->method, "ping")) {
        refuse(request, RPC_NO_SUCH_METHOD, "there is no such method");
        return;
    }
    if (request->stateless) {
        json_set_number(result, "ttlMs", LIST_LIFETIME_MS);
        json_set_text(result, "cacheScope", "private");
    }
    send_result(STDOUT_FILENO, request->id, request->stateless, result);
}

static void notice(struct server *server, const struct request *request)
{
    const char *id = json_print(json_get(request->params, "requestId"));
    for (size_t i = 0; i < MOST_CALLS && text_equal(request->method, "notifications/cancelled");
         i++)
        if (server->calls[i].pid && text_equal(server->calls[i].id, id))
            call_cancel(&server->calls[i]);
}

/* cJSON would cut a string off at a NUL, and part of a patch must never be judged as the whole. */
static bool has_escaped_nul(const char *text, size_t length)
{
    for (size_t at = 0; at + 6 <= length; at += text[at] == '\\' ? 2 : 1)
        if (memcmp(text + at, "\\u0000", 6) == 0)
            return true;
    return false;
}

static void handle(struct server *server, const char *text, size_t length)
{
    cJSON *message = NULL;
    struct error err;
    bool parsed = json_parse(text, length, "the message", &message, &err);
    const cJSON *id = json_get(message, "id");
    struct request request = {json_print(id), json_text(message, "method", NULL),
                              json_get(message, "params"), false};
    const char *version =
        json_text(json_get(request.params, "_meta"), META("protocolVersion"), NULL);
    request.stateless = !text_equal(request.method, "initialize") &&
                        (version || text_equal(request.method, "server/discover"));
    if (!parsed) {
        refuse(&request, RPC_PARSE_ERROR, "the line is not JSON");
    } else if (!request.method || strlen(request.id) >= LONGEST_CALL_ID) {
        refuse(&request, RPC_INVALID_REQUEST,
               "a request is one object, with a method and a short id");
    } else if (!id) {
        notice(server, &request);
    } else if (has_escaped_nul(text, length)) {
        refuse(&request, RPC_INVALID_PARAMS, "a string holds a NUL; use git diff --binary");
    } else if (version && !text_in(version, versions)) {
        cJSON *data = cJSON_CreateObject();
        json_set(data, "supported", version_list());
        json_set_text(data, "requested", version);
        rpc_send_error(STDOUT_FILENO, request.id, RPC_UNSUPPORTED_VERSION,
                       "unsupported protocol version", data);
    } else {
        answer(server, &request);
    }
}

/* Returns false at the end of the input. */
static bool read_messages(struct server *server)
{
    char *start = server->input, *fresh = start + server->length;
    ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, fresh, LONGEST_MESSAGE - server->length));
    char *end = fresh + (got > 0 ? got : 0);
    if (got <= 0)
        *end++ = '\n';
    for (char *newline = NULL; (newline = memchr(fresh, '\n', (size_t)(end - fresh)));) {
        if (!server->overlong && start + strspn(start, " \t\r") < newline)
            handle(server, start, (size_t)(newline - start));
        server->overlong = false;
        start = fresh = newline + 1;
    }
    server->length = (size_t)(end - start);
    if (start != server->input)
        memmove(server->input, start, server->length);
    if (server->length == LONGEST_MESSAGE) {
        if (!server->overlong)
            rpc_send_error(STDOUT_FILENO, "null", RPC_INVALID_REQUEST, "the message is too long",
                           NULL);
        server->overlong = true;
        server->length = 0;
    }
    return got > 0;
}

static void free_input(char **input)
{
    free(*input);
}

bool mcp_serve(const struct mcp_settings *settings, struct error *err)
{
    /* Not from the arena, which would touch every page. */
    __attribute__((cleanup(free_input))) char *input = calloc(LONGEST_MESSAGE, 1);
    struct server server = {.settings = settings, .input = input};
    if (!input)
        return fail_errno(err, "cannot reserve room for messages");
    for (bool reading = true;;) {
        struct pollfd watched[MOST_CALLS + 1];
        bool busy = false;
        for (size_t i = 0; i < MOST_CALLS; i++) {
            watched[i] =
                (struct pollfd){server.calls[i].pid ? server.calls[i].messages : -1, POLLIN, 0};
            busy = busy || server.calls[i].pid;
        }
        watched[MOST_CALLS] = (struct pollfd){reading ? STDIN_FILENO : -1, POLLIN, 0};
        if (!reading && !busy)
            return true;
        if (TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) < 0)
            return fail_errno(err, "cannot wait for messages");
        struct arena_mark mark = arena_mark();
        for (size_t i = 0; i < MOST_CALLS; i++)
            if (watched[i].revents)
                call_relay(&server.calls[i]);
        if (watched[MOST_CALLS].revents)
            reading = read_messages(&server);
        arena_rewind(mark);
    }
}
