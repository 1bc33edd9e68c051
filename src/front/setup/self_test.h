/* A sandbox on an empty workspace, to see whether some options work on this host. */
#pragma once

#include "front/setup/setup.h"

struct self_test {
    struct sandbox sandbox;
    struct janitor *workspace;
    bool started;             /* a job was */
    struct run_report report; /* of `true` */
};

/* Opens the sandbox and runs `true` in it. It must be closed even if this fails. */
bool self_test_open(struct self_test *self_test, const struct sandbox_options *options,
                    struct error *err);
void self_test_close(struct self_test *self_test);
