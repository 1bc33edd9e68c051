/* testcell-net: one job's way out of its sandbox. It reads net_settings on standard input, takes
 * the sandbox's listener from the runner on descriptor 3, and serves until it is killed. */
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

static int connect_database(const struct database_address *database, struct error *err)
{
    struct endpoint endpoint = {database->host ?: "", (unsigned)database->port};
    return database->socket ? connect_path(database->socket, err) : connect_endpoint(endpoint, err);
}

static void serve_connection(const struct net_settings *settings, int client)
{
    if (settings->proxy) {
        proxy_serve(settings->proxy, client);
        return;
    }
    struct error ignored;
    SCOPED_FD server = connect_database(settings->database, &ignored);
    if (server >= 0)
        relay(client, server, false);
}

/* A process for each connection. Past the limit, new ones wait in the listener's queue. */
static bool serve(const struct net_settings *settings, int listener, struct error *err)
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

static bool work(const struct net_settings *settings, struct error *err)
{
    const struct database_address *database = settings->database;
    const char *pid_file = settings->pasta_pid_file;
    /* A Unix socket is guarded by its permissions, and its server may go by who is calling. */
    bool keep_user = database && database->socket;
    if (database && settings->probe)
        return confine(keep_user, err) && connect_database(database, err) >= 0;
    int listener = descriptor_receive(RUNNER_FD);
    /* The runner ended first, and says why itself. */
    if (listener < 0)
        return true;
    if (pid_file &&
        !(outbound_start(pid_file, listener, err) && leave_keeper_behind(listener, err)))
        return false;
    if (!confine(keep_user, err))
        return false;
    if (fcntl(listener, F_SETFL, 0) < 0 || !write_all(RUNNER_FD, "", 1))
        return fail_errno(err, "cannot answer the runner");
    return !(database || settings->proxy) || serve(settings, listener, err);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, SIG_DFL);
    struct buffer input = {.limit = MIB};
    struct net_settings settings;
    struct error err;
    bool done = buffer_read(&input, STDIN_FILENO, "the settings", &err) &&
                net_settings_read(input.data, input.length, &settings, &err) &&
                work(&settings, &err);
    if (!done)
        error_print("testcell-net", &err);
    /* Exit handlers, a sanitizer's for one, would need calls that the filter refuses. */
    _exit(done ? 0 : 1);
}
