/* What init takes from itself, and so from the command. */
#include "common/files.h"
#include "runner/inside/inside.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* Built from policy/seccomp.rules. */
extern const struct sock_fprog seccomp_filter;

static bool lower_limit(int resource, uint64_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

/* Counts from the processor that the scheduler gave us, so that sandboxes spread out. */
static bool pin_processors(uint64_t wanted)
{
    cpu_set_t allowed, chosen;
    int first = sched_getcpu();
    if (first < 0 || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return false;
    CPU_ZERO(&chosen);
    for (int i = 0; i < CPU_SETSIZE && wanted > 0; i++) {
        int cpu = (first + i) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &allowed)) {
            CPU_SET(cpu, &chosen);
            wanted--;
        }
    }
    return sched_setaffinity(0, sizeof chosen, &chosen) == 0;
}

/* Address space is left alone: Node, Go, the JVM and the sanitizers reserve far more than they use.
 */
bool limits_apply(struct inside *inside, struct error *err)
{
    const struct limits *limits = &inside->plan->limits;
    /* A core limit of 1, unlike 0, also keeps a crash from starting the host's core handler. */
    if (!lower_limit(RLIMIT_CORE, 1) || !lower_limit(RLIMIT_FSIZE, limits->file_size) ||
        (!inside->in_cgroup && !lower_limit(RLIMIT_NPROC, limits->pids + 1)))
        return fail_errno(err, "cannot set the resource limits");
    if (!inside->cgroup_limits_cpu && !pin_processors(limits->cpus))
        return fail_errno(err, "cannot choose the processors");
    /* Should the host run short before the supervisor notices, the kernel ends these first. */
    return inside->in_cgroup || file_write("/proc/self/oom_score_adj", "1000", 4, 0, err);
}

bool privileges_drop(struct inside *inside, struct error *err)
{
    (void)inside;
    /* The bounding set first, which takes a capability. A new user namespace has no ambient ones.
     */
    bool dropped = true;
    for (cap_value_t capability = 0; dropped && capability < (cap_value_t)cap_max_bits();
         capability++)
        dropped = cap_drop_bound(capability) == 0;
    cap_t none = cap_init();
    dropped =
        dropped && none && cap_set_proc(none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
    if (!dropped)
        error_set_errno(err, "cannot drop the capabilities");
    cap_free(none);
    /* The command has our uid, and must not reach our memory or the control socket. */
    return dropped &&
           (prctl(PR_SET_DUMPABLE, 0) == 0 || fail_errno(err, "cannot protect the sandbox's init"));
}

bool seccomp_apply(struct inside *inside, struct error *err)
{
    (void)inside;
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &seccomp_filter) == 0 ||
           fail_errno(err, "cannot load the seccomp filter");
}
