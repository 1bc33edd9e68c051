/* The runner's options. The front end accepts the first table and passes it on. */
#pragma once

#include "common/options.h"

#define EXIT_TIMEOUT 124
/* How long a command has to clean up after a signal that asks it to end. */
#define SIGNAL_GRACE_MS 2000

/* 0 leaves a limit to the policy. */
struct limits {
    uint64_t cpus, memory, pids, file_size, disk, max_output, timeout_ms;
};

struct run_options {
    const char *workspace;
    struct strings layers; /* lowest first */
    const char *keep_changes;
    struct strings ro;
    const char *rootfs;
    const char *alias;
    struct strings env;
    const char *policy;
    const char *report;
    struct limits limits;
};

/* What a program that drives the runner needs besides. */
struct driver_options {
    const char *directory;
    const char *collect;
    const char *etc;
    const char *workspace_copy;
    bool kvm, tty, print_plan;
    struct strings hide, show;
    struct strings path;
    uint64_t report_fd, database_url_fd, listen_port, listen_fd;
};

extern const struct option_spec run_option_specs[];
extern const struct option_spec driver_option_specs[];
