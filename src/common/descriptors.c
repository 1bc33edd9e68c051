#include "common/descriptors.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct parcel {
    struct msghdr message;
    struct iovec data;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *wrap(struct parcel *parcel)
{
    *parcel = (struct parcel){.message = {.msg_iov = &parcel->data,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = CMSG_LEN(sizeof(int))},
                              .data = {&parcel->byte, 1}};
    return (void *)parcel->control;
}

bool descriptor_send(int socket, int fd)
{
    struct parcel parcel;
    struct cmsghdr *rights = wrap(&parcel);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(parcel.control + CMSG_LEN(0), &fd, sizeof fd);
    return sendmsg(socket, &parcel.message, MSG_NOSIGNAL) == 1;
}

int descriptor_receive(int socket)
{
    struct parcel parcel;
    const struct cmsghdr *rights = wrap(&parcel);
    int fd = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC)) == 1 &&
        rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof fd))
        memcpy(&fd, parcel.control + CMSG_LEN(0), sizeof fd);
    return fd;
}
