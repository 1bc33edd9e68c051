/* Mounts and processes go with their namespaces, but a cgroup or a directory would outlast a
 * supervisor that is killed. A run that has either also has this process. */
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "runner/outside/run.h"
#include "runner/shared/channel.h"

#include <sys/socket.h>
#include <unistd.h>

static _Noreturn void janitor_main(const struct run *run, int socket)
{
    /* Away from the caller's process group, and from pipes whose readers wait for the end. */
    setsid();
    dup2(socket, STDIN_FILENO);
    close_range(STDIN_FILENO + 1, ~0U, 0);
    char byte = 0;
    int init_fd = -1;
    if (receive_with_fds(STDIN_FILENO, &byte, 1, &init_fd, 1))
        receive_with_fds(STDIN_FILENO, &byte, 1, NULL, 0);
    cgroup_kill(&run->cgroup);
    /* A tree that is still being changed cannot be removed safely. */
    if (init_fd >= 0)
        poll(&(struct pollfd){init_fd, POLLIN, 0}, 1, -1);
    cgroup_remove(&run->cgroup);
    struct error ignored;
    if (run->disk_directory)
        remove_tree(AT_FDCWD, path_parent(run->disk_directory), &ignored);
    _exit(0);
}

bool janitor_start(struct run *run, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot create a socket");
    run->janitor_socket = ends[0];
    SCOPED_FD other_end = ends[1];
    run->janitor = fork();
    if (run->janitor == 0)
        janitor_main(run, other_end);
    return run->janitor > 0 || fail_errno(err, "cannot start the process that cleans up");
}

bool janitor_watch(const struct run *run, struct error *err)
{
    return !run->janitor || send_with_fds(run->janitor_socket, "", 1, &run->init_fd, 1) ||
           fail_errno(err, "cannot reach the process that cleans up");
}

void janitor_finish(struct run *run)
{
    close_fd(&run->janitor_socket);
    if (run->janitor > 0)
        process_wait(run->janitor);
}
