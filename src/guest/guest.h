#pragma once

#include "common/channel.h"
#include "common/json.h"
#include "common/protocol/guest.h"

#include <sys/stat.h>

#define RUNNER "/.runner"
#define DISK "/.disk"
#define CHANGES DISK "/changes"
#define COLLECTED DISK "/collected"
#define CGROUP "/sys/fs/cgroup/job"

/* Loads the drivers, and returns the channel's port. */
bool machine_boot(int *port, struct error *err);
/* Builds a root that looks like the sandbox around QEMU, and enters it. `owner` is the workspace's
 * status: the runner starts as its user. */
bool machine_mount(const struct guest_request *request, struct stat *owner, struct error *err);
/* Runs the runner to its end while relaying its streams. */
bool job_supervise(struct channel *channel, const struct guest_request *request,
                   const struct stat *owner, struct buffer *report, struct error *err);
/* Passes a signal on to the runner, now or when it starts. */
void job_signal(int number);
