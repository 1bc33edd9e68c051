#include "front/service/socket.h"

#include "common/files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define EVERY_UID "4294967295"

static bool open_for(const char *path, struct sockaddr_un *address, int *fd, struct error *err)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->sun_path)
        return fail(err, "the socket's path %s is too long; use a shorter one", path);
    memcpy(address->sun_path, path, strlen(path));
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return *fd >= 0 || fail_errno(err, "cannot create a socket");
}

bool socket_connect(const char *path, int *fd, struct error *err)
{
    struct sockaddr_un address;
    if (!open_for(path, &address, fd, err))
        return false;
    if (connect(*fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    error_set(err, errno, "cannot connect to %s: %s; %s", path, strerror(errno),
              errno == EACCES ? "only members of the socket's group may"
                              : "start testcell.socket, or 'testcell serve'");
    return false;
}

static void remove_if_stale(const char *path)
{
    struct stat status;
    struct error err;
    SCOPED_FD probe = -1;
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) &&
        !socket_connect(path, &probe, &err) && err.number == ECONNREFUSED)
        unlink(path);
}

bool socket_listen(const char *path, gid_t group, int *fd, struct error *err)
{
    struct sockaddr_un address;
    if (!open_for(path, &address, fd, err))
        return false;
    remove_if_stale(path);
    mode_t before = umask(0117);
    bool bound = bind(*fd, (struct sockaddr *)&address, sizeof address) == 0;
    umask(before);
    if (bound && lchown(path, (uid_t)-1, group) == 0 && listen(*fd, SOMAXCONN) == 0)
        return true;
    error_set_errno(err, "cannot listen on %s for group %u", path, group);
    if (bound)
        unlink(path);
    return false;
}

/* In a user namespace, all the users that it does not map look like one. */
static bool is_unmapped(uid_t uid)
{
    struct buffer overflow, map;
    struct error ignored;
    bool known = file_read("/proc/sys/kernel/overflowuid", KIB, &overflow, &ignored);
    return uid == (known ? strtoul(buffer_text(&overflow), NULL, 10) : 65534) &&
           !(file_read("/proc/self/uid_map", MIB, &map, &ignored) &&
             strstr(buffer_text(&map), EVERY_UID));
}

static bool has_group(int fd, gid_t group)
{
    gid_t *groups = arena_new(gid_t, NGROUPS_MAX);
    socklen_t size = NGROUPS_MAX * sizeof *groups;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
        return false;
    for (size_t i = 0; i < size / sizeof *groups; i++)
        if (groups[i] == group)
            return true;
    return false;
}

bool socket_admit(int fd, gid_t group, struct ucred *peer, struct error *err)
{
    socklen_t size = sizeof *peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) < 0 || peer->uid == (uid_t)-1)
        return fail(err, "standard input is not a Unix socket; give --socket PATH");
    if (is_unmapped(peer->uid))
        return fail(err, "the service cannot tell its callers apart; run it outside a user "
                         "namespace, and without PrivateUsers=");
    return peer->uid == 0 || peer->uid == geteuid() || peer->gid == group || has_group(fd, group) ||
           fail(err, "only members of the socket's group (%u) may use the service", group);
}
