/* The scratch space, and the process that removes it however this one ends. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct janitor {
    pid_t pid, owner;
    int socket;
    struct janitor *next; /* among those of this process */
};

/* A private directory outside the workspace, which may be NULL. */
bool scratch_open(const char *workspace, const char **path, struct janitor **janitor,
                  struct error *err);
/* Returns once the space is gone. Does nothing in a forked child. Safe in a signal handler. */
void scratch_close(struct janitor *janitor);
void scratch_close_all(void);
