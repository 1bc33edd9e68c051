/* For backends that stand in for the runner's supervisor with a forked process of their own. */
#pragma once

#include "front/sandbox/backend.h"

struct supervision {
    struct sandbox *sandbox;
    struct launch launch;  /* its streams are now the standard ones */
    const char *directory; /* in the scratch space; removed afterwards */
    int signals;           /* a signalfd for SIGCHLD and those that are to be relayed */
    struct run_report report;
};

/* Sent to the supervisor when the front end is gone. */
#define SIGNAL_ORPHANED SIGUSR1

/* It sets at least the report's `outcome` and `exit_code`. A failure is reported as setup-failed.
 */
typedef bool supervise(struct supervision *supervision, struct error *err);

bool supervisor_start(struct sandbox *sandbox, const struct launch *launch, supervise *work,
                      pid_t *pid, struct error *err);
/* The next signal that is waiting, or 0. */
int supervisor_signal(const struct supervision *supervision);
/* Whether the job is to end at once, and not when its command chooses to. */
bool supervisor_must_end(const struct supervision *supervision, int signal_number);
/* Gives a listening socket to the job's network helper, as the runner would. */
bool supervisor_hand_over(const struct supervision *supervision, int listener, struct error *err);
/* Makes the directory that is to receive a job's files, and refuses one that holds any. */
bool empty_directory(const char *path, const char **resolved, struct error *err);
