#include "runner/outside/cgroup.h"

#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "common/units.h"
#include "runner/outside/kernel_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"
/* A cgroup that hands out controllers may hold no process, so ours move down into this one. */
#define LEAF "supervisor"
#define BUSCTL "/usr/bin/busctl"
#define CPU_PERIOD_US 100000
#define PATIENCE_MS 5000
#define MOVE_ATTEMPTS 10

static bool set(const char *directory, const char *file, const char *value, struct error *err)
{
    const char *path = path_join(directory, file);
    SCOPED_FD fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && write_all(fd, value, strlen(value))) ||
           fail_errno(err, "cannot write %s", path);
}

static struct strings items_of(const char *directory, const char *file, char separator)
{
    return text_split(text_trim(kernel_text(AT_FDCWD, path_join(directory, file))), separator);
}

static const char *own_cgroup(void)
{
    struct strings lines = items_of("/proc/self", "cgroup", '\n');
    strings_each(line, &lines)
        if (text_starts(line, "0::"))
            return path_normalise(text_format(CGROUP_ROOT "%s", line + strlen("0::")));
    return CGROUP_ROOT;
}

/* systemd marks what it delegates. Elsewhere it is done with chown, but all below a user's own
 * manager has that owner, and is the manager's. */
static bool is_delegated(const char *path)
{
    char mark = 0;
    struct stat status;
    if (access(path_join(path, "cgroup.procs"), W_OK) < 0)
        return false;
    if (getxattr(path, "user.delegate", &mark, 1) == 1)
        return mark == '1';
    return stat(path, &status) == 0 && status.st_uid != 0 && status.st_uid == geteuid() &&
           !strstr(path, "/user@");
}

/* Has systemd move this process into a scope of its own, which goes away when we do. */
static const char *request_scope(const char *name, struct error *err)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR"), *unit = text_format("%s.scope", name);
    bool as_root = geteuid() == 0;
    runtime = runtime ? runtime : text_format("/run/user/%u", geteuid());
    if (!file_exists(as_root ? "/run/systemd/system" : path_join(runtime, "bus"))) {
        error_set(err, 0,
                  "none is delegated to this process, and no systemd manager runs for this user");
        return NULL;
    }
    struct strings env = {0};
    strings_add(&env, text_format("XDG_RUNTIME_DIR=%s", runtime));
    struct spawn spawn = {.env = &env};
    strings_add_all(&spawn.argv, BUSCTL, as_root ? "--system" : "--user", "--timeout=5", "call",
                    "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                    "org.freedesktop.systemd1.Manager", "StartTransientUnit", "ssa(sv)a(sa(sv))");
    strings_add_all(&spawn.argv, unit, "fail", "3", "PIDs", "au", "1", text_format("%d", getpid()),
                    "Delegate", "b", "true", "CollectMode", "s", "inactive-or-failed", "0");
    struct captured reply;
    if (!process_capture(spawn, NULL, 64 * KIB, &reply, err))
        return NULL;
    /* The reply only says that the job is queued. */
    for (uint64_t end = monotonic_ms() + PATIENCE_MS; reply.status == 0 && monotonic_ms() < end;
         usleep(1000)) {
        struct arena_mark mark = arena_mark();
        const char *own = own_cgroup();
        if (text_equal(path_base(own), unit))
            return own;
        arena_rewind(mark);
    }
    error_set(err, 0, "systemd gave no scope: %s",
              reply.status ? text_trim(reply.errors.data) : "timed out");
    return NULL;
}

static bool hand_out_controllers(const char *home, bool *limits_cpu, struct error *err)
{
    struct strings offered = items_of(home, "cgroup.controllers", ' ');
    if (!strings_contain(&offered, "memory") || !strings_contain(&offered, "pids"))
        return fail(err, "%s lacks the memory or pids controller", home);
    *limits_cpu = strings_contain(&offered, "cpu");
    const char *leaf = path_join(home, LEAF);
    if (!make_directories(leaf, 0755, err))
        return false;
    /* A process may end, or fork, between the listing and the move. */
    for (int attempt = 0; attempt < MOVE_ATTEMPTS; attempt++) {
        struct strings pids = items_of(home, "cgroup.procs", '\n');
        strings_each(pid, &pids)
            if (*pid)
                set(leaf, "cgroup.procs", pid, err);
        if (set(home, "cgroup.subtree_control",
                *limits_cpu ? "+memory +pids +cpu" : "+memory +pids", err))
            return true;
    }
    return false;
}

static const char *find_home(const char *name, struct error *err)
{
    if (!file_exists(CGROUP_ROOT "/cgroup.controllers")) {
        error_set(err, 0, "this host does not use cgroup v2");
        return NULL;
    }
    const char *own = own_cgroup();
    const char *home = text_equal(path_base(own), LEAF) ? path_parent(own) : own;
    return is_delegated(home) ? home : request_scope(name, err);
}

bool cgroup_find(struct cgroup *cgroup, const char *name, bool required, struct error *err)
{
    const char *home = find_home(name, err);
    bool limits_cpu = false, found = home && hand_out_controllers(home, &limits_cpu, err);
    *cgroup = (struct cgroup){found ? path_join(home, name) : NULL, -1, found && limits_cpu};
    if (!required || cgroup->limits_cpu)
        return true;
    return fail(
        err,
        "the policy requires a cgroup, but %s. Use a host with cgroup v2, from a systemd login "
        "session or a unit with Delegate=cpu memory pids; or use --policy default",
        found ? "the cpu controller is not delegated" : err->message);
}

bool cgroup_create(struct cgroup *cgroup, const struct limits *limits, struct error *err)
{
    const char *path = cgroup->path;
    if (mkdir(path, 0755) < 0 || (cgroup->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(err, "cannot create the cgroup %s", path);
    /* One more task, for init. A kernel without swap has no file for it. */
    return set(path, "memory.max", text_format("%" PRIu64, limits->memory), err) &&
           (set(path, "memory.swap.max", "0", err) || err->number == ENOENT) &&
           set(path, "memory.oom.group", "1", err) &&
           set(path, "pids.max", text_format("%" PRIu64, limits->pids + 1), err) &&
           (!cgroup->limits_cpu ||
            set(path, "cpu.max",
                text_format("%" PRIu64 " %d", limits->cpus * CPU_PERIOD_US, CPU_PERIOD_US), err));
}

bool cgroup_enter(const struct cgroup *cgroup, pid_t pid, struct error *err)
{
    return set(cgroup->path, "cgroup.procs", text_format("%d", pid), err);
}

uint64_t cgroup_number(const struct cgroup *cgroup, const char *file, const char *label)
{
    return kernel_number(kernel_text(cgroup->fd, file), label);
}

/* Where the kernel is too old for it, the death of init ends the rest. */
void cgroup_kill(const struct cgroup *cgroup)
{
    struct error ignored;
    if (cgroup->path)
        set(cgroup->path, "cgroup.kill", "1", &ignored);
}

void cgroup_remove(const struct cgroup *cgroup)
{
    cgroup_kill(cgroup);
    uint64_t end = monotonic_ms() + PATIENCE_MS;
    while (cgroup->path && rmdir(cgroup->path) < 0 && errno == EBUSY && monotonic_ms() < end)
        usleep(1000);
}
