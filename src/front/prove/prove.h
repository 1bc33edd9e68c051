/* Prove, as other commands see it: a request goes in, and a record comes out. */
#pragma once

#include "common/buffer.h"
#include "front/sandbox/sandbox.h"

struct model_options {
    const char *provider, *name;
};

extern const struct option_spec model_option_specs[] __attribute__((weak));

struct prove_request {
    struct sandbox_options sandbox;
    struct model_options model;
    const char *repository; /* the top of a git checkout */
    const char *against, *intent;
    const char *proposals; /* a directory of test files, in place of a model */
};

/* Always gives a record: a failure is a STOPPED one. */
__attribute__((weak)) cJSON *prove(const struct prove_request *request);
__attribute__((weak)) void format_proof(const cJSON *record, bool colour, struct buffer *out);
