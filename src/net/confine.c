#include "net/confine.h"

#include "common/files.h"

#include <errno.h>
#include <grp.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534
#define ALL_FILE_ACCESS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define NEW_NAMESPACES                                                                             \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS |     \
     CLONE_NEWCGROUP)

/* The resolver's settings, which may be links to elsewhere, and its modules. */
static const char *const readable[] = {
    "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf",
    "/etc/ld.so.cache", "/usr/lib",   "/usr/lib64",         "/lib",           "/lib64",
    "/nix/store",
};

static const char plain_calls[] =
    "read write writev close lseek fstat newfstatat statx fcntl pipe2 splice poll ppoll "
    "socket connect bind accept4 shutdown getsockname getpeername getsockopt setsockopt "
    "sendto sendmsg sendmmsg recvfrom recvmsg brk mmap munmap mremap mprotect madvise futex "
    "set_robust_list rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer "
    "clock_gettime gettimeofday getrandom uname getpid getppid gettid wait4 exit exit_group";

/* Allowed when the masked argument has the value. */
static const struct {
    const char *name;
    unsigned argument;
    scmp_datum_t mask, value;
} guarded_calls[] = {
    {"openat", 2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY},
    {"clone", 0, NEW_NAMESPACES, 0},
    {"ioctl", 1, UINT32_MAX, FIONREAD},
    {"prctl", 0, UINT32_MAX, PR_SET_PDEATHSIG},
};

bool die_with(pid_t parent)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}

static bool drop_privileges(bool keep_user, struct error *err)
{
    /* A root that cannot change user is one only in name, inside somebody's user namespace. */
    if (geteuid() == 0 && !keep_user && setgroups(0, NULL) == 0 &&
        (setresgid(NOBODY, NOBODY, NOBODY) < 0 || setresuid(NOBODY, NOBODY, NOBODY) < 0) &&
        errno != EINVAL)
        return fail_errno(err, "cannot give up root");
    cap_t none = cap_init();
    bool dropped = none && cap_set_proc(none) == 0;
    cap_free(none);
    return (dropped && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) ||
           fail_errno(err, "cannot drop privileges");
}

static bool restrict_files(struct error *err)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_FILE_ACCESS};
    SCOPED_FD ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM ||
               fail_errno(err, "cannot use Landlock");
    for (size_t i = 0; i < COUNT_OF(readable); i++) {
        SCOPED_FD fd = open(readable[i], O_PATH | O_CLOEXEC);
        struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE, fd};
        if (fd >= 0 &&
            syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
            return fail_errno(err, "cannot allow %s with Landlock", readable[i]);
    }
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 ||
           fail_errno(err, "cannot use Landlock");
}

static bool restrict_calls(struct error *err)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int result = filter ? 0 : -ENOMEM;
    struct strings names = text_split(plain_calls, ' ');
    for (size_t i = 0; result == 0 && i < names.count; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
                                  seccomp_syscall_resolve_name(names.items[i]), 0);
    for (size_t i = 0; result == 0 && i < COUNT_OF(guarded_calls); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
                                  seccomp_syscall_resolve_name(guarded_calls[i].name), 1,
                                  SCMP_CMP(guarded_calls[i].argument, SCMP_CMP_MASKED_EQ,
                                           guarded_calls[i].mask, guarded_calls[i].value));
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0 || fail_errno(err, "cannot load the seccomp filter");
}

bool confine(bool keep_user, struct error *err)
{
    pid_t parent = getppid();
    /* A change of user clears the parent-death signal, so it is set again afterwards. */
    return drop_privileges(keep_user, err) &&
           (die_with(parent) || fail(err, "testcell has ended")) && restrict_files(err) &&
           restrict_calls(err);
}
