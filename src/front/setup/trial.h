/* A sandbox on an empty workspace, to see whether some options work on this host. */
#pragma once

#include "front/setup/setup.h"

struct trial {
    struct sandbox sandbox;
    struct janitor *workspace;
    bool started;             /* a job was */
    struct run_report report; /* of `true` */
};

/* Opens the sandbox and runs `true` in it. The trial must be closed even if this fails. */
bool trial_open(struct trial *trial, const struct sandbox_options *options, struct error *err);
void trial_close(struct trial *trial);
