/* One run, as the supervisor sees it from the host. */
#pragma once

#include "runner/outside/cgroup.h"
#include "runner/outside/streams.h"
#include "runner/plan/plan.h"

#include <signal.h>
#include <sys/resource.h>

enum outcome {
    OUTCOME_PENDING,
    OUTCOME_EXITED,
    OUTCOME_SIGNALED,
    OUTCOME_TIMEOUT,
    OUTCOME_MEMORY,
    OUTCOME_DISK,
    OUTCOME_SETUP_FAILED,
};

struct usage {
    uint64_t memory, disk, tasks;
};

struct run {
    const struct plan *plan;
    struct cgroup cgroup;
    const char *disk_directory; /* holds the workspace's upper layer where tmpfs cannot */
    pid_t janitor, init;
    int janitor_socket, init_fd, control;
    int proc_fd, scratch_fd, terminal; /* the sandbox's, once it is ready */
    struct streams streams;
    uint64_t upper_size, next_walk_ms; /* of the disk-backed upper layer */
    uint64_t others_size; /* what else its disk held, when last no file was merely mapped */

    enum outcome outcome;
    int wait_status;
    struct error error; /* why the set-up failed, or the command could not be executed */
    uint64_t started_ms, wall_ms, user_ms, system_ms;
    struct usage peak;
};

/* launch.c */
bool launch(struct run *run, char **own_argv, struct error *err);

/* supervisor.c. These signals must be blocked from before the launch. */
void supervised_signals(sigset_t *signals);
/* Returns once no process of the sandbox is left. */
void supervise(struct run *run);

/* meter.c: the limit that the run has broken, or OUTCOME_PENDING. */
enum outcome meter_read(struct run *run, uint64_t *wait_ms);
enum outcome meter_read_final(struct run *run, const struct rusage *reaped);

/* janitor.c: removes the cgroup and the disk directory, however the supervisor ends. */
bool janitor_start(struct run *run, struct error *err);
bool janitor_watch(const struct run *run, struct error *err);
void janitor_finish(struct run *run);

/* report.c */
int run_exit_status(const struct run *run);
/* What a person should be told about how it ended, or NULL. */
const char *run_message(const struct run *run);
cJSON *run_report(const struct run *run);
