/* testcell-net: one job's way out of its sandbox. It reads its settings as JSON on standard input,
 * takes the sandbox's listener from the runner on descriptor 3, and serves until it is killed.
 *
 *   proxy     {configured, defaults, http_proxy, https_proxy, no_proxy}: serve the install proxy
 *   database  {host, port} or {socket}: forward each connection there
 *   outbound  {pid_file}: also attach pasta
 *   probe     only see whether the database answers */
#include "common/descriptors.h"
#include "common/files.h"
#include "common/process.h"
#include "net/confine.h"
#include "net/outbound.h"
#include "net/proxy.h"
#include "net/sockets.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUNNER_FD 3
#define MOST_CONNECTIONS 128

static int connect_database(const cJSON *database, struct error *err)
{
    const char *path = json_text(database, "socket", NULL);
    struct endpoint endpoint = {json_text(database, "host", ""),
                                (unsigned)json_int(database, "port", 0)};
    return path ? connect_path(path, err) : connect_endpoint(endpoint, err);
}

static void serve_connection(const cJSON *settings, int client)
{
    if (json_get(settings, "proxy")) {
        proxy_serve(json_get(settings, "proxy"), client);
        return;
    }
    struct error ignored;
    SCOPED_FD server = connect_database(json_get(settings, "database"), &ignored);
    if (server >= 0)
        relay(client, server, false);
}

/* A process for each connection. Past the limit, new ones wait in the listener's queue. */
static bool serve(const cJSON *settings, int listener, struct error *err)
{
    pid_t self = getpid();
    for (size_t running = 0;;) {
        SCOPED_FD client = accept4(listener, NULL, &(socklen_t){0}, SOCK_CLOEXEC);
        if (client < 0 && errno != ECONNABORTED && errno != EINTR)
            return fail_errno(err, "cannot accept a connection");
        while (running > 0 && waitpid(-1, NULL, running < MOST_CONNECTIONS ? WNOHANG : 0) > 0)
            running--;
        pid_t child = client < 0 ? -1 : fork();
        if (child == 0) {
            close(listener);
            if (die_with(self))
                serve_connection(settings, client);
            _exit(0);
        }
        running += child > 0;
    }
}

/* pasta ends with the process that started it, which must therefore keep the right to signal it.
 * That process stays behind and handles no bytes; this returns in its child. */
static bool leave_keeper_behind(int listener, struct error *err)
{
    pid_t keeper = getpid(), child = fork();
    if (child <= 0)
        return (child == 0 && die_with(keeper)) || fail_errno(err, "cannot start a process");
    close(listener);
    close(RUNNER_FD);
    if (process_wait(child) == 0)
        pause();
    _exit(1);
}

static bool work(const cJSON *settings, struct error *err)
{
    const cJSON *database = json_get(settings, "database"),
                *outbound = json_get(settings, "outbound");
    /* A Unix socket is guarded by its permissions, and its server may go by who is calling. */
    bool keep_user = json_get(database, "socket") != NULL;
    if (json_true(settings, "probe"))
        return confine(keep_user, err) && connect_database(database, err) >= 0;
    int listener = descriptor_receive(RUNNER_FD);
    /* The runner ended first, and says why itself. */
    if (listener < 0)
        return true;
    if (outbound &&
        !(outbound_start(outbound, listener, err) && leave_keeper_behind(listener, err)))
        return false;
    if (!confine(keep_user, err))
        return false;
    if (fcntl(listener, F_SETFL, 0) < 0 || !write_all(RUNNER_FD, "", 1))
        return fail_errno(err, "cannot answer the runner");
    return !(database || json_get(settings, "proxy")) || serve(settings, listener, err);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, SIG_DFL);
    struct buffer input = {.limit = MIB};
    cJSON *settings = NULL;
    struct error err;
    bool done = buffer_read(&input, STDIN_FILENO, "the settings", &err) &&
                json_parse(input.data, input.length, "the settings", &settings, &err) &&
                work(settings, &err);
    if (!done)
        error_print("testcell-net", &err);
    /* Exit handlers, a sanitizer's for one, would need calls that the filter refuses. */
    _exit(done ? 0 : 1);
}
