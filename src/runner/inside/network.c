/* The sandbox's only network: its own loopback. */
#include "common/files.h"
#include "runner/inside/inside.h"
#include "runner/shared/channel.h"

#include <libmnl/libmnl.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <unistd.h>

#define LOOPBACK_INDEX 1

bool loopback_raise(struct inside *inside, struct error *err)
{
    (void)inside;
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
