/* Reads what the sandbox uses, for the limits that no cgroup or quota enforces by itself. */
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"
#include "runner/outside/kernel_files.h"
#include "runner/outside/run.h"
#include "runner/shared/tree_copy.h"

#include <ctype.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>

#define SHORTEST_WAIT_MS 10
#define LONGEST_WAIT_MS 100
/* About as fast as a program can touch new memory. */
#define GROWTH_PER_MS (4 * MIB)
/* Walking the upper layer may take this share of the time. */
#define WALK_SHARE 10
/* A reading must stay short, or a flood of descriptors would hold up the timeout. */
#define DESCRIPTOR_LIMIT 4096
#define DELETED " (deleted)"

struct census {
    uint64_t tasks, anonymous, shared;
    uint64_t memory_files, deleted_files; /* that only a descriptor keeps */
    bool has_mapped_file;                 /* that was deleted from the workspace */
    size_t descriptors;
    struct strings seen;
};

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct strings names_in(int proc, const char *path)
{
    struct strings names;
    struct error ended;
    directory_names(proc, path, &names, &ended);
    return names;
}

/* A process whose first thread has ended shows its memory only through the others. */
static const char *live_thread(int proc, const char *pid, const char **status)
{
    *status = kernel_text(proc, path_join(pid, "status"));
    if (strstr(*status, "\nRssAnon:"))
        return pid;
    struct strings threads = names_in(proc, path_join(pid, "task"));
    strings_each(thread, &threads) {
        *status = kernel_text(proc, path_join(thread, "status"));
        if (strstr(*status, "\nRssAnon:"))
            return thread;
    }
    return pid;
}

static void count_unnamed_files(int proc, const char *pid, struct census *census)
{
    if (census->descriptors >= DESCRIPTOR_LIMIT)
        return;
    struct strings fds = names_in(proc, path_join(pid, "fd"));
    for (size_t i = 0; i < fds.count && census->descriptors++ < DESCRIPTOR_LIMIT; i++) {
        const char *path = text_format("%s/fd/%s", pid, fds.items[i]);
        struct stat status;
        struct statfs system;
        if (fstatat(proc, path, &status, 0) < 0 || !S_ISREG(status.st_mode) || status.st_nlink)
            continue;
        const char *key =
            text_format("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
        SCOPED_FD file = openat(proc, path, O_PATH | O_CLOEXEC);
        if (strings_contain(&census->seen, key) || file < 0 || fstatfs(file, &system) < 0)
            continue;
        strings_add(&census->seen, key);
        /* A memfd's file system has no size, and the scratch space counts its own. */
        if (system.f_blocks == 0)
            census->memory_files += (uint64_t)status.st_blocks * S_BLKSIZE;
        else if (system.f_type == OVERLAYFS_SUPER_MAGIC)
            census->deleted_files += (uint64_t)status.st_blocks * S_BLKSIZE;
    }
}

static bool maps_deleted_file(const struct run *run, const char *pid)
{
    const char *maps = kernel_text(run->proc_fd, path_join(pid, "maps"));
    struct strings lines = text_split(strstr(maps, DELETED) ? maps : "", '\n');
    strings_each(line, &lines)
        if (text_ends(line, DELETED) &&
            path_within(strchrnul(line, '/'), run->plan->trees.items[0].path))
            return true;
    /* A live process has some mapping, so its list was too long to read. */
    return !*maps && strstr(kernel_text(run->proc_fd, path_join(pid, "status")), "\nRssAnon:");
}

/* Resident sizes are cheap but count shared pages once a process; proportional ones are exact. */
static struct census take_census(const struct run *run, bool proportional)
{
    int proc = run->proc_fd;
    struct census census = {0};
    struct strings names = names_in(proc, ".");
    strings_each(name, &names) {
        if (!isdigit((unsigned char)name[0]) || text_equal(name, "1"))
            continue;
        const char *status = NULL, *pid = live_thread(proc, name, &status);
        const char *exact = proportional ? kernel_text(proc, path_join(pid, "smaps_rollup")) : "";
        census.tasks += kernel_number(status, "Threads:");
        census.anonymous +=
            KIB * (*exact ? kernel_number(exact, "Pss_Anon:") + kernel_number(exact, "SwapPss:")
                          : kernel_number(status, "RssAnon:") + kernel_number(status, "VmSwap:"));
        census.shared += KIB * (*exact ? kernel_number(exact, "Pss_Shmem:")
                                       : kernel_number(status, "RssShmem:"));
        count_unnamed_files(proc, pid, &census);
        if (run->disk_directory && !census.has_mapped_file)
            census.has_mapped_file = maps_deleted_file(run, pid);
    }
    return census;
}

/* A memfd that is mapped shows in both figures. */
static uint64_t memory_of(const struct census *census)
{
    return census->anonymous + larger(census->shared, census->memory_files);
}

/* The size of a file that is only mapped cannot be asked for. So for as long as there is one, the
 * run is charged with all that its disk gains. */
static uint64_t workspace_size(struct run *run, const struct census *census)
{
    const char *upper = path_join(run->disk_directory, "upper");
    uint64_t seen = tree_size(AT_FDCWD, upper, run->plan->limits.disk) + census->deleted_files;
    uint64_t taken = space_taken(upper);
    if (!census->has_mapped_file)
        run->others_size = taken > seen ? taken - seen : 0;
    return larger(seen, taken > run->others_size ? taken - run->others_size : 0);
}

static bool disk_is_full(struct run *run, const struct census *census)
{
    struct statfs scratch;
    if (fstatfs(run->scratch_fd, &scratch) < 0)
        return false;
    uint64_t limit = run->plan->limits.disk, started = monotonic_ms();
    if (run->disk_directory && started >= run->next_walk_ms) {
        run->upper_size = workspace_size(run, census);
        run->next_walk_ms = started + WALK_SHARE * (monotonic_ms() - started);
    }
    uint64_t used =
        (scratch.f_blocks - scratch.f_bfree) * (uint64_t)scratch.f_bsize + run->upper_size;
    run->peak.disk = larger(run->peak.disk, used);
    return used > limit || scratch.f_bavail == 0 || scratch.f_ffree == 0;
}

enum outcome meter_read(struct run *run, uint64_t *wait_ms)
{
    const struct limits *limits = &run->plan->limits;
    struct arena_mark mark = arena_mark();
    struct census census = take_census(run, false);
    if (!run->cgroup.path && memory_of(&census) > limits->memory)
        census = take_census(run, true);
    uint64_t memory =
        run->cgroup.path ? cgroup_number(&run->cgroup, "memory.current", "") : memory_of(&census);
    bool full = disk_is_full(run, &census);
    arena_rewind(mark);
    run->peak.memory = larger(run->peak.memory, memory);
    run->peak.tasks = larger(run->peak.tasks, census.tasks);
    if (!run->cgroup.path && memory > limits->memory)
        return OUTCOME_MEMORY;
    uint64_t headroom_ms =
        run->cgroup.path ? LONGEST_WAIT_MS : (limits->memory - memory) / GROWTH_PER_MS;
    *wait_ms =
        headroom_ms > LONGEST_WAIT_MS ? LONGEST_WAIT_MS : larger(headroom_ms, SHORTEST_WAIT_MS);
    return full ? OUTCOME_DISK : OUTCOME_PENDING;
}

/* The kernel's own totals, which miss neither a short peak nor a process that nobody reaped. */
static void read_totals(struct run *run)
{
    const struct cgroup *cgroup = &run->cgroup;
    run->peak.memory = larger(run->peak.memory, cgroup_number(cgroup, "memory.peak", ""));
    if (cgroup_number(cgroup, "pids.events", "max "))
        run->peak.tasks = run->plan->limits.pids;
    run->user_ms = cgroup_number(cgroup, "cpu.stat", "user_usec ") / 1000;
    run->system_ms = cgroup_number(cgroup, "cpu.stat", "system_usec ") / 1000;
}

enum outcome meter_read_final(struct run *run, const struct rusage *reaped)
{
    run->peak.memory = larger(run->peak.memory, (uint64_t)reaped->ru_maxrss * KIB);
    run->user_ms = timeval_ms(reaped->ru_utime);
    run->system_ms = timeval_ms(reaped->ru_stime);
    if (run->cgroup.path)
        read_totals(run);
    run->next_walk_ms = 0;
    bool full = disk_is_full(run, &(struct census){0});
    if (run->cgroup.path && cgroup_number(&run->cgroup, "memory.events", "oom_kill "))
        return OUTCOME_MEMORY;
    return full ? OUTCOME_DISK : OUTCOME_PENDING;
}
