/* Prove, as other commands see it: a request goes in, and a record comes out. */
#pragma once

#include "common/buffer.h"
#include "front/sandbox/sandbox.h"

#define PROOF_SCHEMA 1

struct model_options {
    const char *provider, *name;
    uint64_t max_requests, timeout_ms;
};

extern const struct option_spec model_option_specs[];

struct prove_request {
    struct sandbox_options sandbox;
    struct model_options model;
    const char *repository; /* the top of a git checkout */
    const char *against, *intent;
    const char *proposals;    /* a directory of test files, in place of a model */
    const char *characterize; /* a source file to record the behaviour of, in place of a change */
    const char *keep_tests;
    const char *test_command;
    bool dry_run;
};

/* Always gives a record: a failure is a STOPPED one. */
cJSON *prove(const struct prove_request *request);
cJSON *proof_stopped(const char *cause);
int proof_exit_status(const cJSON *record);
void format_proof(const cJSON *record, bool colour, struct buffer *out);

/* Moves the providers' keys out of the environment, so that no child inherits them. */
void model_take_keys(void);
