/* All that a run needs, decided and checked before the first namespace exists. */
#pragma once

#include "common/json.h"
#include "common/run_options.h"

#include <sys/stat.h>
#include <sys/types.h>

#define INNER_ID 1000
#define INNER_HOME "/home/user"
#define INNER_HOST_NAME "localhost"

struct options {
    struct run_options run;
    struct driver_options driver;
    bool version;
};

/* What the sandbox sees in place of one file of a tree. */
struct mask {
    const char *path;    /* relative; "." when the tree is that file */
    const char *content; /* NULL hides it */
};

/* A host directory or file that the operator named. */
struct tree {
    const char *path; /* resolved */
    const char *copy; /* where its files are taken from instead, or NULL */
    struct stat status;
    struct {
        struct mask *items;
        size_t count;
    } masks;
};

enum node_kind {
    NODE_DIRECTORY,
    NODE_TEXT,   /* `source` is the content */
    NODE_LINK,   /* `source` is the target */
    NODE_SYSTEM, /* the host's `source`, read-only */
    NODE_DEVICE,
    NODE_SCRATCH, /* `source` names a directory of the scratch space */
    NODE_PROC,
    NODE_TERMINALS,
    NODE_CGROUP,
    NODE_SHOWN, /* `tree`, read-only */
    NODE_WORKSPACE,
};

/* One entry of the sandbox's file system. */
struct node {
    enum node_kind kind;
    const char *path;
    const char *source;
    bool is_file;
    size_t tree;
};

struct plan {
    struct strings argv, env;
    const char *directory;
    struct limits limits;
    bool require_cgroup, tty;
    /* The workspace, its layers from the lowest, then the rest. */
    struct {
        struct tree *items;
        size_t count;
    } trees;
    size_t layer_count;
    size_t base;       /* an index of `trees`: --rootfs or --etc, under the nodes; 0 for neither */
    bool own_userland; /* it is --rootfs */
    /* Each comes after those that hold it. */
    struct {
        struct node *items;
        size_t count;
    } nodes;
    const char *keep_changes, *collect;
    gid_t device_group; /* the one host group that a sandbox started by root keeps; 0 for none */
    unsigned listen_port;
    int listen_fd;
};

bool plan_build(const struct options *options, const struct strings *command, struct plan *plan,
                struct error *err);

/* describe.c */
cJSON *plan_describe(const struct plan *plan);

/* layout.c */
void layout_add(struct plan *plan, struct node node);
void layout_system(struct plan *plan);
/* Makes the symlinks on the way to a host path work inside too. */
void layout_links_to(struct plan *plan, const char *path);

/* masks.c */
bool masks_find(struct tree *tree, const struct strings *hide, const struct strings *show,
                struct error *err);
