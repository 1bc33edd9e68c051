/* The jobs that have been started and not waited for, and what a signal does to them. */
#pragma once

#include "front/sandbox/backend.h"

#include <termios.h>

struct job_state {
    struct sandbox *sandbox;
    pid_t pid, owner;
    bool attached, has_modes;
    struct termios modes; /* of our terminal, before the job */
    int report_fd;
    struct network_link link;
    struct job_state *next;
};

/* From now on SIGINT, SIGTERM and SIGHUP go to the attached job if there is one. Otherwise they end
 * the jobs, remove the scratch space and end us. A signal that the caller handles is left to it. */
void running_catch_signals(void);
/* A line for standard error, should such a signal end us from now on. */
void running_set_last_words(const char *line);
void running_add(struct job_state *job);
/* Waits for the job's process and returns its exit status. */
int running_wait(struct job_state *job);
/* Asks the process to end, kills it if it is slow to, and waits for it. */
int running_stop(struct job_state *job);
/* One of this process's running jobs on the sandbox, or NULL. */
struct job_state *running_any(const struct sandbox *sandbox);
