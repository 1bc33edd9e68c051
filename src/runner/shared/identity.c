#include "runner/shared/identity.h"

#include "common/files.h"
#include "common/process.h"

#include <errno.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Root of a rootless container is an ordinary user outside it, and has an ordinary user's powers.
 */
bool caller_is_host_root(void)
{
    struct buffer map;
    struct error ignored;
    if (geteuid() != 0)
        return false;
    if (!file_read("/proc/self/uid_map", 64 * KIB, &map, &ignored))
        return true;
    struct strings lines = text_split(buffer_text(&map), '\n');
    strings_each(line, &lines) {
        char *outside = NULL;
        if (*line && strtoul(line, &outside, 10) == 0)
            return strtoul(outside, NULL, 10) == 0;
    }
    return true;
}

bool explain_denial(struct error *err)
{
    if (err->number == EPERM || err->number == EACCES)
        error_set(err, err->number,
                  "%s. Where AppArmor restricts user namespaces, as on Ubuntu 24.04, copy "
                  "policy/apparmor/testcell-run to /etc/apparmor.d and load it with "
                  "apparmor_parser -r; `testcell doctor` checks the host",
                  err->message);
    return false;
}

static bool write_setting(const char *process, const char *name, const char *text,
                          struct error *err)
{
    return file_write(text_format("/proc/%s/%s", process, name), text, strlen(text), 0, err);
}

struct ids {
    unsigned user, group;
};

static bool write_maps(const char *process, struct ids inside, struct ids outside, bool privileged,
                       struct error *err)
{
    return write_setting(process, "uid_map", text_format("%u %u 1", inside.user, outside.user),
                         err) &&
           (privileged || write_setting(process, "setgroups", "deny", err)) &&
           write_setting(process, "gid_map", text_format("%u %u 1", inside.group, outside.group),
                         err);
}

static int open_user_namespace(pid_t pid)
{
    return open(text_format("/proc/%d/ns/user", pid), O_RDONLY | O_CLOEXEC);
}

int identity_namespace_for(pid_t init, uid_t user, gid_t group)
{
    if (user == 0 && group == 0)
        return open_user_namespace(init);
    /* A namespace outlives the process that it was made for. */
    pid_t helper = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
    if (helper == 0)
        _exit(0);
    if (helper < 0)
        return -1;
    struct error ignored;
    bool mapped = write_maps(text_format("%d", helper), (struct ids){user, group},
                             (struct ids){NOBODY, NOBODY}, true, &ignored);
    int fd = mapped ? open_user_namespace(helper) : -1;
    process_wait(helper);
    return fd;
}

bool identity_map(pid_t init, bool from_root, struct error *err)
{
    struct ids host = from_root ? (struct ids){NOBODY, NOBODY} : (struct ids){geteuid(), getegid()};
    return write_maps(text_format("%d", init), (struct ids){0, 0}, host, from_root, err) ||
           explain_denial(err);
}

bool identity_leave_groups(const struct plan *plan, struct error *err)
{
    return setgroups(plan->device_group ? 1 : 0, &plan->device_group) == 0 ||
           fail_errno(err, "cannot leave root's groups");
}

bool identity_give(int fd)
{
    return fchown(fd, NOBODY, NOBODY) == 0;
}

bool identity_assume(bool from_root, struct error *err)
{
    if (from_root && (setresgid(0, 0, 0) < 0 || setresuid(0, 0, 0) < 0))
        return fail_errno(err, "cannot give up root");
    return true;
}

bool identity_nest(struct error *err)
{
    /* Giving up root made our own /proc files root's. */
    if (prctl(PR_SET_DUMPABLE, 1) < 0 || unshare(CLONE_NEWUSER) < 0)
        return fail_errno(err, "cannot create the command's user namespace");
    return write_maps("self", (struct ids){INNER_ID, INNER_ID}, (struct ids){0, 0}, false, err);
}
