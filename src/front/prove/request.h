/* What is to be proved. */
#pragma once

#include "front/prove/model.h"
#include "front/setup/setup.h"

struct prove_request {
    struct sandbox_options sandbox;
    struct model_options model;
    const char *repository; /* the top of a git checkout */
    const char *against, *intent;
    const char *proposals;    /* a directory of test files, in place of a model */
    const char *characterize; /* a source file to record the behaviour of, in place of a change */
    const char *keep_tests;
    const char *test_command;
    bool dry_run, audit;
    bool cold; /* take no reply and no build output from the cache */
};
