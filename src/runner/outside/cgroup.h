/* The run's own cgroup (v2), in a part of the tree that has been delegated to us. */
#pragma once

#include "common/run_options.h"

#include <sys/types.h>

struct cgroup {
    const char *path; /* NULL where there is none to be had */
    int fd;
    bool limits_cpu; /* older systemd delegates only memory and pids to users */
};

/* Decides where the cgroup will be. Unless one is `required`, having none is not a failure. */
bool cgroup_find(struct cgroup *cgroup, const char *name, bool required, struct error *err);
bool cgroup_create(struct cgroup *cgroup, const struct limits *limits, struct error *err);
bool cgroup_enter(const struct cgroup *cgroup, pid_t pid, struct error *err);
uint64_t cgroup_number(const struct cgroup *cgroup, const char *file, const char *label);
/* Both accept a cgroup with no path. */
void cgroup_kill(const struct cgroup *cgroup);
void cgroup_remove(const struct cgroup *cgroup);
