#include "net/sockets.h"

#include "common/files.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECT_SECONDS 10
#define PIPE_SIZE (256 * KIB)

bool resolve(struct endpoint target, struct addrinfo **addresses, struct error *err)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int result = getaddrinfo(target.host, text_format("%u", target.port), &hints, addresses);
    return result == 0 || fail(err, "cannot find %s: %s", target.host, gai_strerror(result));
}

static int connect_address(const struct sockaddr *address, socklen_t length)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval limit = {.tv_sec = CONNECT_SECONDS};
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0 ||
                    connect(fd, address, length) < 0))
        close_fd(&fd);
    if (fd < 0 && errno == EINPROGRESS)
        errno = ETIMEDOUT;
    return fd;
}

int connect_addresses(const struct addrinfo *addresses, struct endpoint target, struct error *err)
{
    for (; addresses; addresses = addresses->ai_next) {
        int fd = connect_address(addresses->ai_addr, addresses->ai_addrlen);
        if (fd >= 0)
            return fd;
    }
    error_set_errno(err, "cannot connect to %s", endpoint_text(target));
    return -1;
}

int connect_endpoint(struct endpoint target, struct error *err)
{
    struct addrinfo *addresses = NULL;
    return resolve(target, &addresses, err) ? connect_addresses(addresses, target, err) : -1;
}

int connect_path(const char *path, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int fd = -1;
    errno = ENAMETOOLONG;
    if (strlen(path) < sizeof address.sun_path) {
        memcpy(address.sun_path, path, strlen(path) + 1);
        fd = connect_address((const struct sockaddr *)&address, sizeof address);
    }
    if (fd < 0)
        error_set_errno(err, "cannot connect to %s", path);
    return fd;
}

bool read_through(int fd, const char *ending, size_t limit, struct buffer *text)
{
    char *data = arena_alloc(limit + 1, 1);
    *text = (struct buffer){.data = data, .capacity = limit + 1};
    while (text->length < limit) {
        ssize_t seen = recv(fd, data + text->length, limit - text->length, MSG_PEEK);
        if (seen <= 0)
            return false;
        const char *end = memmem(data, text->length + (size_t)seen, ending, strlen(ending));
        size_t wanted = end ? (size_t)(end - data) + strlen(ending) - text->length : (size_t)seen;
        if (recv(fd, data + text->length, wanted, MSG_WAITALL) != (ssize_t)wanted)
            return false;
        text->length += wanted;
        data[text->length] = '\0';
        if (end)
            return true;
    }
    return false;
}

/* One direction. Bytes go through a pipe, and so never enter our memory. */
struct flow {
    int from, to, pipe[2];
    size_t held;
    bool ended;
};

static bool flow_open(struct flow *flow)
{
    if (pipe2(flow->pipe, O_CLOEXEC) < 0 || fcntl(flow->from, F_SETFL, O_NONBLOCK) < 0)
        return false;
    /* Both are only for speed, and a Unix socket has no such option. */
    fcntl(flow->pipe[0], F_SETPIPE_SZ, (int)PIPE_SIZE);
    setsockopt(flow->to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return true;
}

static struct pollfd flow_waits_for(const struct flow *flow)
{
    if (flow->held)
        return (struct pollfd){flow->to, POLLOUT, 0};
    return (struct pollfd){flow->ended ? -1 : flow->from, POLLIN, 0};
}

static bool flow_advance(struct flow *flow)
{
    if (!flow->held) {
        ssize_t got = splice(flow->from, NULL, flow->pipe[1], NULL, PIPE_SIZE, SPLICE_F_NONBLOCK);
        if (got < 0)
            return errno == EAGAIN;
        flow->held = (size_t)got;
        flow->ended = got == 0;
        if (flow->ended)
            return shutdown(flow->to, SHUT_WR) == 0;
    }
    ssize_t sent = splice(flow->pipe[0], NULL, flow->to, NULL, flow->held, SPLICE_F_NONBLOCK);
    if (sent < 0)
        return errno == EAGAIN;
    flow->held -= (size_t)sent;
    return true;
}

void relay(int client, int server, bool one_way)
{
    struct flow up = {.from = client, .to = server, .ended = one_way};
    struct flow down = {.from = server, .to = client};
    if (!flow_open(&up) || !flow_open(&down))
        return;
    while (!up.ended || !down.ended) {
        struct pollfd waits[] = {flow_waits_for(&up), flow_waits_for(&down)};
        if (TEMP_FAILURE_RETRY(poll(waits, COUNT_OF(waits), -1)) < 0)
            return;
        /* A server that has stopped listening may still have a last word for the client. */
        if (waits[0].revents && !flow_advance(&up)) {
            up = (struct flow){.ended = true};
            shutdown(server, SHUT_WR);
        }
        if (waits[1].revents && !flow_advance(&down))
            return;
    }
}
