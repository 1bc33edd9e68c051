#include "front/mcp/calls.h"

#include "common/files.h"
#include "common/process.h"
#include "front/mcp/rpc.h"
#include "front/progress/progress.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Of the one call that a child process serves. */
static struct {
    const cJSON *token;
    int fd;
    unsigned steps;
} progress_route;

void send_result(int fd, const char *id, bool stateless, cJSON *result)
{
    if (stateless)
        json_set_text(result, "resultType", "complete");
    rpc_send_result(fd, id, result);
}

static void send_progress(const char *step)
{
    if (!step)
        return;
    cJSON *params = cJSON_CreateObject();
    json_set(params, "progressToken", json_copy(progress_route.token));
    json_set_number(params, "progress", ++progress_route.steps);
    json_set_text(params, "message", step);
    rpc_send_notification(progress_route.fd, "notifications/progress", params);
}

static _Noreturn void serve(const struct call *call, const struct mcp_settings *settings,
                            const cJSON *params, int fd, pid_t parent)
{
    /* Nothing but the server's messages may reach its standard output. */
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent ||
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        _exit(1);
    progress_route.token = json_get(json_get(params, "_meta"), "progressToken");
    progress_route.fd = fd;
    if (progress_route.token)
        progress_listen(send_progress);
    send_result(fd, call->id, call->stateless,
                tool_call(settings, json_text(params, "name", ""), json_get(params, "arguments")));
    _exit(0);
}

bool call_start(struct call *call, const struct mcp_settings *settings, const cJSON *params,
                struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot start the call");
    SCOPED_FD theirs = ends[1];
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        serve(call, settings, params, theirs, parent);
    if (pid < 0) {
        close_fd(&ends[0]);
        return fail_errno(err, "cannot start the call");
    }
    call->pid = pid;
    call->messages = ends[0];
    return true;
}

void call_relay(struct call *call)
{
    struct buffer lines = {0};
    ssize_t got = 0;
    do {
        char chunk[32 * KIB];
        got = TEMP_FAILURE_RETRY(read(call->messages, chunk, sizeof chunk));
        buffer_add(&lines, chunk, got > 0 ? (size_t)got : 0);
    } while (got > 0 && lines.data[lines.length - 1] != '\n');
    if (got > 0) {
        write_all(STDOUT_FILENO, lines.data, call->cancelled ? 0 : lines.length);
        return;
    }
    close_fd(&call->messages);
    if (process_wait(call->pid) != 0 && !call->cancelled)
        send_result(STDOUT_FILENO, call->id, call->stateless,
                    tool_failure("testcell ended before it had a verdict"));
    *call = (struct call){0};
}

void call_cancel(struct call *call)
{
    call->cancelled = true;
    kill(call->pid, SIGTERM);
}
