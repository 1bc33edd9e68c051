/* The sandbox's only network: its own loopback. */
#include "common/files.h"
#include "runner/inside/inside.h"
#include "runner/shared/channel.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOPBACK_INDEX 1

static bool raise_loopback(struct error *err)
{
    _Alignas(struct nlmsghdr) char buffer[KIB] = {0};
    struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
    request->nlmsg_type = RTM_NEWLINK;
    request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
    struct ifinfomsg *link = mnl_nlmsg_put_extra_header(request, sizeof *link);
    *link =
        (struct ifinfomsg){.ifi_index = LOOPBACK_INDEX, .ifi_flags = IFF_UP, .ifi_change = IFF_UP};

    struct mnl_socket *route = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
    ssize_t length = route ? mnl_socket_sendto(route, request, request->nlmsg_len) : -1;
    if (length >= 0)
        length = mnl_socket_recvfrom(route, buffer, sizeof buffer);
    bool raised = (length >= 0 && mnl_cb_run(buffer, (size_t)length, 0, 0, NULL, NULL) >= 0) ||
                  fail_errno(err, "cannot raise the loopback interface");
    if (route)
        mnl_socket_close(route);
    return raised;
}

static _Noreturn void make_network(int channel)
{
    struct message reply = {.kind = MESSAGE_FAILED};
    int network = unshare(CLONE_NEWNET) < 0 ? -1 : open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    if (network < 0)
        error_set_errno(&reply.error, "cannot create the network namespace%s",
                        errno == ENOSPC ? " (see the sysctl user.max_net_namespaces)" : "");
    else if (raise_loopback(&reply.error))
        reply.kind = MESSAGE_READY;
    send_with_fds(channel, &reply, sizeof reply, &network, reply.kind == MESSAGE_READY);
    _exit(0);
}

/* The kernel takes half as long over a network as over all the mounts, so a child makes it
 * meanwhile. */
bool network_order(struct inside *inside, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
        (inside->network_maker = fork()) < 0)
        return fail_errno(err, "cannot start on the network");
    if (inside->network_maker == 0)
        make_network(ends[1]);
    inside->network_channel = ends[0];
    close_fd(&ends[1]);
    return true;
}

bool network_enter(struct inside *inside, struct error *err)
{
    struct message reply;
    SCOPED_FD network = -1;
    if (!receive_with_fds(inside->network_channel, &reply, sizeof reply, &network, 1))
        return fail(err, "the process that was to make the network is gone");
    if (reply.kind != MESSAGE_READY) {
        *err = reply.error;
        return false;
    }
    return (setns(network, CLONE_NEWNET) == 0 && waitpid(inside->network_maker, NULL, 0) > 0) ||
           fail_errno(err, "cannot enter the network namespace");
}

bool listener_hand_out(struct inside *inside, struct error *err)
{
    const struct plan *plan = inside->plan;
    if (!plan->listen_port)
        return true;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)plan->listen_port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    SCOPED_FD listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char byte = 0;
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0 || !send_with_fds(plan->listen_fd, &byte, 1, &listener, 1))
        return fail_errno(err, "cannot hand out a listener on port %u", plan->listen_port);
    return read(plan->listen_fd, &byte, 1) == 1 ||
           fail(err, "the other end of --listen-fd closed before it was ready");
}
