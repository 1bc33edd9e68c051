/* The sandbox's first process. It builds the sandbox, confines itself, starts the command, and then
 * serves as its init. */
#pragma once

#include "runner/shared/trees.h"

struct inside {
    const struct plan *plan;
    int control;
    int streams[3];
    bool from_root;
    struct tree_mounts mounts;
    const char *disk_directory; /* holds the workspace's upper layer where tmpfs cannot */
    bool in_cgroup, cgroup_limits_cpu;
    char **own_argv;
    int scratch_fd, terminal, network_channel;
    pid_t network_maker;
};

_Noreturn void init_main(struct inside *inside);

/* root.c */
bool root_build(struct inside *inside, struct error *err);
bool root_enter(struct inside *inside, struct error *err);

/* stage.c: the private directory that the root is put together in. It becomes the current one. */
bool stage_create(struct inside *inside, struct error *err);
bool stage_mount_workspace(const struct inside *inside, const char *target, struct error *err);
bool stage_mount_shown(const struct inside *inside, size_t tree, const char *target,
                       struct error *err);

/* network.c */
bool network_order(struct inside *inside, struct error *err);
bool network_enter(struct inside *inside, struct error *err);
bool listener_hand_out(struct inside *inside, struct error *err);

/* confine.c */
bool limits_apply(struct inside *inside, struct error *err);
bool privileges_drop(struct inside *inside, struct error *err);
bool seccomp_apply(struct inside *inside, struct error *err);

/* landlock.c */
bool landlock_apply(const struct plan *plan, struct error *err);
/* The version that the kernel offers, or 0 if it has none that we can use. */
int landlock_version(void);
