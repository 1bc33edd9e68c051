/* What systemd's socket unit does, for hosts without it. */
#include "common/files.h"
#include "front/service/service.h"
#include "front/service/socket.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Further clients wait in the socket's backlog. */
#define MOST_CONNECTIONS 256

static pid_t start_connection(const struct service *service, int listener, int signals)
{
    SCOPED_FD connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    pid_t pid = connection < 0 ? -1 : service_fork();
    if (pid != 0)
        return pid;
    close(listener);
    close(signals);
    service_connection(service, connection);
    _exit(0);
}

/* As a container's first process, the service also reaps children that are not its connections. */
static size_t reap(pid_t *connections, size_t count)
{
    for (pid_t pid = 0; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
        for (size_t i = 0; i < count; i++)
            if (connections[i] == pid)
                connections[i] = connections[--count];
    return count;
}

bool service_listen(const struct service *service, const char *socket_path, struct error *err)
{
    SCOPED_FD signals = service_signals();
    SCOPED_FD listener = -1;
    if (signals < 0)
        return fail_errno(err, "cannot wait for signals");
    if (!socket_listen(socket_path, service->group, &listener, err))
        return false;
    fprintf(stderr, "testcell: serving on %s\n", text_printable_line(socket_path));
    pid_t connections[MOST_CONNECTIONS];
    for (size_t count = 0;;) {
        struct pollfd events[] = {{signals, POLLIN, 0},
                                  {count < MOST_CONNECTIONS ? listener : -1, POLLIN, 0}};
        poll(events, COUNT_OF(events), -1);
        if (events[0].revents && service_must_stop(signals))
            break;
        count = reap(connections, count);
        pid_t pid = events[1].revents ? start_connection(service, listener, signals) : -1;
        if (pid > 0)
            connections[count++] = pid;
    }
    unlink(socket_path);
    return true;
}
