#include "runner/shared/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(CHANNEL_FD_LIMIT * sizeof(int))];
};

bool send_with_fds(int socket, const void *bytes, size_t length, const int *fds, size_t count)
{
    union rights rights = {.space = {0}};
    struct iovec data = {(void *)bytes, length};
    struct msghdr packet = {.msg_iov = &data, .msg_iovlen = 1};
    if (count) {
        packet.msg_control = &rights;
        packet.msg_controllen = CMSG_SPACE(count * sizeof(int));
        rights.header.cmsg_len = CMSG_LEN(count * sizeof(int));
        rights.header.cmsg_level = SOL_SOCKET;
        rights.header.cmsg_type = SCM_RIGHTS;
        memcpy(rights.space + CMSG_LEN(0), fds, count * sizeof(int));
    }
    return sendmsg(socket, &packet, MSG_NOSIGNAL) == (ssize_t)length;
}

bool receive_with_fds(int socket, void *bytes, size_t length, int *fds, size_t count)
{
    union rights rights = {.space = {0}};
    struct iovec data = {bytes, length};
    struct msghdr packet = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &rights,
                            .msg_controllen = CMSG_LEN(count * sizeof(int))};
    ssize_t got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
    /* A peer that ends with input unread gives one reset, ahead of what it had sent. */
    if (got < 0 && errno == ECONNRESET)
        got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
    for (size_t i = 0; i < count; i++) {
        fds[i] = -1;
        if (rights.header.cmsg_len >= CMSG_LEN((i + 1) * sizeof(int)))
            memcpy(&fds[i], rights.space + CMSG_LEN(i * sizeof(int)), sizeof(int));
    }
    return got == (ssize_t)length;
}

bool message_send(int socket, enum message_kind kind, int value, const struct error *error)
{
    struct message message = {.kind = kind, .value = value};
    if (error)
        error_set(&message.error, error->number, "%s", error->message);
    return send_with_fds(socket, &message, sizeof message, NULL, 0);
}
