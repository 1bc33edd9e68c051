/* Creates the sandbox's first process, and gives it what only the host can. */
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"
#include "runner/inside/inside.h"
#include "runner/outside/run.h"
#include "runner/shared/channel.h"
#include "runner/shared/identity.h"
#include "runner/shared/tree_copy.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <linux/sched.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Init enters a network of its own later. */
#define NAMESPACES (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS)

#define PROBE_ATTRIBUTE "user.probe"

/* Before Linux 6.6 tmpfs has no user attributes, and an overlay on it cannot remove directories. */
static bool tmpfs_can_be_upper(void)
{
    SCOPED_FD probe = memfd_create("probe", MFD_CLOEXEC);
    return probe >= 0 && fsetxattr(probe, PROBE_ATTRIBUTE, "", 0, 0) == 0;
}

/* Not /tmp, which is often a tmpfs itself. */
static const char *disk_parent(const struct plan *plan)
{
    const char *variable = getenv("TMPDIR");
    const char *chosen = variable ? resolved_path(variable) : NULL;
    struct statfs system;
    return chosen && statfs(chosen, &system) == 0 && system.f_type != TMPFS_MAGIC &&
                   !path_within(chosen, plan->trees.items[0].path)
               ? chosen
               : "/var/tmp";
}

/* Its parent stays ours, and closed to whatever else runs as the sandbox's user. */
static bool create_disk_directory(struct run *run, bool from_root, struct error *err)
{
    const char *path = run->disk_directory;
    bool made = mkdir(path_parent(path), 0700) == 0 && mkdir(path, 0700) == 0;
    SCOPED_FD fd = made ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd < 0 || fsetxattr(fd, PROBE_ATTRIBUTE, "", 0, 0) < 0 || (from_root && !identity_give(fd)))
        return fail_errno(err,
                          "before Linux 6.6 the workspace's changes need a disk with extended "
                          "attributes; set TMPDIR to one. Cannot use %s",
                          path);
    run->others_size = space_taken(path);
    return true;
}

/* The janitor knows both names before either exists. */
static bool claim_host_resources(struct run *run, bool from_root, struct error *err)
{
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return fail_errno(err, "cannot choose a name");
    const char *name = text_format("testcell-run-%016" PRIx64, random);
    if (!cgroup_find(&run->cgroup, name, run->plan->require_cgroup, err))
        return false;
    if (!tmpfs_can_be_upper())
        run->disk_directory = text_format("%s/%s/changes", disk_parent(run->plan), name);
    if (!run->cgroup.path && !run->disk_directory)
        return true;
    return janitor_start(run, err) &&
           (!run->cgroup.path || cgroup_create(&run->cgroup, &run->plan->limits, err)) &&
           (!run->disk_directory || create_disk_directory(run, from_root, err));
}

/* Container engines and service managers refuse clone3, because they cannot filter its flags. */
static pid_t clone_init(struct run *run, bool *in_cgroup)
{
    struct clone_args arguments = {.flags = NAMESPACES | CLONE_PIDFD,
                                   .pidfd = (uintptr_t)&run->init_fd,
                                   .exit_signal = SIGCHLD};
    if (run->cgroup.path) {
        arguments.flags |= CLONE_INTO_CGROUP;
        arguments.cgroup = (uint64_t)run->cgroup.fd;
    }
    long pid = syscall(SYS_clone3, &arguments, sizeof arguments);
    *in_cgroup = pid >= 0;
    if (pid < 0 && (errno == ENOSYS || errno == EPERM))
        pid = syscall(SYS_clone, NAMESPACES | CLONE_PIDFD | SIGCHLD, 0, &run->init_fd, 0, 0);
    return (pid_t)pid;
}

static bool explain_clone_failure(struct error *err)
{
    error_set_errno(err, "cannot create the namespaces");
    if (err->number != EAGAIN && err->number != ENOMEM)
        error_set(
            err, err->number,
            "%s. The host must allow user namespaces: set user.max_user_namespaces above 0 and "
            "kernel.unprivileged_userns_clone to 1 with sysctl, or give a container a seccomp "
            "profile that permits them",
            err->message);
    return explain_denial(err);
}

/* In the outer user namespace we can read whatever the sandbox wrote, even with mode 000. It gives
 * no power over anything that was not ours already. */
static bool gain_access(const struct run *run, struct error *err)
{
    if (setns(run->init_fd, CLONE_NEWUSER) == 0)
        return true;
    error_set_errno(err, "cannot join the sandbox's user namespace");
    return explain_denial(err);
}

static bool start_init(struct run *run, struct inside *inside, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot create the control socket");
    run->control = ends[0];
    SCOPED_FD inner_end = inside->control = ends[1];
    bool in_cgroup = false;
    run->started_ms = monotonic_ms();
    run->init = clone_init(run, &in_cgroup);
    if (run->init < 0)
        return explain_clone_failure(err);
    if (run->init == 0) {
        /* Each must see its socket close when the supervisor dies. */
        close_fd(&run->control);
        close_fd(&run->janitor_socket);
        init_main(inside);
    }
    struct tree_mounts *mounts = &inside->mounts;
    if (!janitor_watch(run, err) ||
        (!in_cgroup && run->cgroup.path && !cgroup_enter(&run->cgroup, run->init, err)) ||
        !identity_map(run->init, inside->from_root, err) ||
        !(inside->from_root ? trees_map(run->plan, run->init, mounts, err) : gain_access(run, err)))
        return false;
    struct message go = {.kind = MESSAGE_GO};
    return send_with_fds(run->control, &go, sizeof go, &mounts->copies, mounts->copies >= 0) ||
           fail_errno(err, "cannot start the sandbox");
}

static bool prepare_as_root(struct inside *inside, struct error *err)
{
    /* So that the command can open /dev/stdout. */
    for (size_t i = 0; i < COUNT_OF(inside->streams); i++)
        if (!identity_give(inside->streams[i]))
            return fail_errno(err, "cannot give the sandbox its pipes");
    if (identity_leave_groups(inside->plan, err) &&
        trees_open(inside->plan, inside->disk_directory, &inside->mounts, err))
        return true;
    if (err->number == EPERM)
        error_prefix(
            err,
            "root needs CAP_SYS_ADMIN to start a sandbox; grant it, or run as an ordinary user");
    return false;
}

bool launch(struct run *run, char **own_argv, struct error *err)
{
    const struct plan *plan = run->plan;
    struct inside inside = {.plan = plan,
                            .from_root = caller_is_host_root(),
                            .mounts.copies = -1,
                            .own_argv = own_argv};
    if (!claim_host_resources(run, inside.from_root, err) ||
        !streams_open(&run->streams, plan->limits.max_output, inside.streams, err))
        return false;
    if (plan->tty)
        streams_hold_input(&run->streams);
    inside.disk_directory = run->disk_directory;
    if (inside.from_root && !prepare_as_root(&inside, err))
        return false;

    inside.in_cgroup = run->cgroup.path;
    inside.cgroup_limits_cpu = run->cgroup.limits_cpu;
    bool started = start_init(run, &inside, err);
    if (inside.from_root)
        trees_close(plan, &inside.mounts);
    close_fd(&inside.streams[STDOUT_FILENO]);
    close_fd(&inside.streams[STDERR_FILENO]);
    close_fd(&(int){plan->listen_fd});
    return started;
}
