/* From a bare kernel to a system in which the runner finds what it would on the host. */
#include "common/files.h"
#include "common/path.h"
#include "guest/guest.h"

#include <errno.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NEW_ROOT "/root"
#define PORT_PATIENCE_MS 20000

/* The host's files cannot change for a job, so everything may be cached. */
static const char share_options[] =
    "trans=virtio,version=9p2000.L,msize=512000,cache=loose,noxattr,access=any";

static const struct {
    const char *source, *target, *type, *options;
} own_mounts[] = {
    {"none", "/dev", "devtmpfs", NULL},
    {"none", "/proc", "proc", NULL},
    {"none", "/sys", "sysfs", NULL},
    {"none", "/sys/fs/cgroup", "cgroup2", "nsdelegate"},
    /* Before Linux 6.6 a tmpfs cannot be an overlay's upper layer. */
    {"/dev/vda", DISK, "ext4", "noinit_itable,nobarrier,discard,no_prefetch_block_bitmaps"},
};

static bool mount_at(const char *source, const char *target, const char *type, unsigned long flags,
                     const char *options, struct error *err)
{
    return make_directories(target, 0755, err) &&
           (mount(source, target, type, flags, options) == 0 ||
            fail_errno(err, "cannot mount %s", target));
}

static bool load_modules(struct error *err)
{
    struct strings names;
    if (!directory_names(AT_FDCWD, "/modules", &names, err))
        return false;
    strings_each(name, &names) {
        SCOPED_FD module = open(path_join("/modules", name), O_RDONLY | O_CLOEXEC);
        if (syscall(SYS_finit_module, module, "", 0) < 0 && errno != EEXIST)
            return fail_errno(err, "cannot load the module %s", name);
    }
    return true;
}

bool machine_boot(int *port, struct error *err)
{
    if (!mount_at("none", "/dev", "devtmpfs", 0, NULL, err) || !load_modules(err))
        return false;
    /* The driver announces the port, and then that the host is there, in its own time. */
    for (int waited = 0; waited < PORT_PATIENCE_MS; waited++, poll(NULL, 0, 1)) {
        struct strings names = {0};
        if (*port < 0 && !directory_names(AT_FDCWD, "/dev", &names, err))
            return false;
        strings_each(name, &names)
            if (text_starts(name, "vport") && *port < 0)
                *port = open(path_join("/dev", name), O_RDWR | O_NONBLOCK | O_CLOEXEC);
        struct pollfd state = {*port, POLLOUT, 0};
        if (poll(&state, 1, 0) == 1 && state.revents == POLLOUT)
            return true;
    }
    return fail(err, "the channel to the host did not appear");
}

static bool copy_runner(struct error *err)
{
    SCOPED_FD from = open("/runner", O_RDONLY | O_CLOEXEC);
    SCOPED_FD to = open(NEW_ROOT RUNNER, O_WRONLY | O_CREAT | O_CLOEXEC, 0755);
    return (from >= 0 && to >= 0 && copy_fd(from, to)) || fail_errno(err, "cannot copy the runner");
}

/* The initial root cannot be pivoted from, which the runner must do. */
static bool enter_new_root(struct error *err)
{
    if (!mount_at("none", NEW_ROOT, "tmpfs", 0, "mode=755", err) || !copy_runner(err))
        return false;
    if (chdir(NEW_ROOT) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0)
        return fail_errno(err, "cannot enter the new root");
    for (size_t i = 0; i < COUNT_OF(own_mounts); i++)
        if (!mount_at(own_mounts[i].source, own_mounts[i].target, own_mounts[i].type, 0,
                      own_mounts[i].options, err))
            return false;
    return true;
}

static bool mount_shares(const struct guest_request *request, struct error *err)
{
    list_each(share, &request->shares)
        if (share->link ? symlink(share->link, share->path) < 0 &&
                              !fail_errno(err, "cannot create %s", share->path)
                        : !mount_at(share->tag, share->path, "9p", MS_RDONLY, share_options, err))
            return false;
    return make_directories("/tmp", 0755, err);
}

static bool give(const char *path, const struct stat *owner, struct error *err)
{
    return chown(path, owner->st_uid, owner->st_gid) == 0 ||
           fail_errno(err, "cannot give %s", path);
}

static bool give_directories(const struct stat *owner, struct error *err)
{
    const char controllers[] = "+cpu +memory +pids";
    const char *const made[] = {CGROUP, CHANGES, COLLECTED, DISK "/tmp"};
    if (!file_write("/sys/fs/cgroup/cgroup.subtree_control", controllers, strlen(controllers), 0,
                    err))
        return false;
    for (size_t i = 0; i < COUNT_OF(made); i++)
        if (!make_directories(made[i], 0755, err) || !give(made[i], owner, err))
            return false;
    return give(CGROUP "/cgroup.procs", owner, err) &&
           give(CGROUP "/cgroup.subtree_control", owner, err) &&
           give(CGROUP "/cgroup.threads", owner, err);
}

bool machine_mount(const struct guest_request *request, struct stat *owner, struct error *err)
{
    /* The hardware clock gives whole seconds, and new files would seem to come from the future. */
    clock_settime(CLOCK_REALTIME, &(struct timespec){(time_t)(request->time_us / 1000000),
                                                     (long)(request->time_us % 1000000 * 1000)});
    const char *collect = request->collect;
    if (!enter_new_root(err) || !mount_shares(request, err))
        return false;
    if (stat(request->workspace, owner) < 0)
        return fail_errno(err, "cannot find the workspace");
    return give_directories(owner, err) &&
           (!collect || mount_at(COLLECTED, collect, NULL, MS_BIND, NULL, err));
}
