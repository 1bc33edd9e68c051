/* A backend turns a launch into a process that behaves as testcell-run does: it relays the streams
 * and signals, writes the report, and exits with the runner's status. Adding one is a file and a
 * row in setup.c. */
#pragma once

#include "common/process.h"
#include "front/sandbox/sandbox.h"

/* The descriptors in `driver` are our own. */
struct launch {
    struct run_options run;
    struct driver_options driver;
    struct strings argv;
    int stdin_fd, stdout_fd, stderr_fd; /* 0 leaves our own stream */
    bool own_group;
    bool inspecting; /* only our own code runs */
};

struct backend {
    const char *name;
    bool isolated, has_terminal;
    /* A program of the host's that it needs, and the package that has it. May be NULL. */
    const char *program, *package;
    /* Fails if the backend cannot be used here. May be NULL. */
    bool (*open)(struct sandbox *sandbox, struct error *err);
    bool (*start)(struct sandbox *sandbox, const struct launch *launch, pid_t *pid,
                  struct error *err);
};

extern const struct backend namespace_backend, local_backend, microvm_backend;

/* What a backend must give the runner for one job. All zero when the job has no way out. */
struct network_link {
    unsigned port;       /* for --listen */
    int listener_socket; /* for --listen-fd; the backend closes it */
    int database_url_fd; /* for --database-url-fd; the backend closes it */
    struct strings env, ro;
    struct network_helper *helper;
};

/* Known to this folder, the backends and the set-up alone. */
struct sandbox_state {
    struct janitor *janitor;
    const char *inspector;
    cJSON *enforcement, *gaps; /* of the latest test job */
    void *backend;             /* the backend's own */
    const char *backend_program;
    struct exposure backend_exposure; /* what that program needs */
    const char *etc;                  /* found for the first job that needs it */
    bool (*etc_find)(struct sandbox *sandbox, const char **tree, struct error *err);
    bool (*network_attach)(struct sandbox *sandbox, const struct job *job,
                           struct network_link *link, struct error *err);
    void (*network_detach)(struct sandbox *sandbox, struct network_link *link);
};

/* The launch as testcell-run's command line, without the program. Its descriptors are numbered as
 * `spawn` will pass them. */
void launch_arguments(const struct launch *launch, struct spawn *spawn);

#define LARGEST_REPLY (256 * MIB)

void jobs_cancel_all(struct sandbox *sandbox);
