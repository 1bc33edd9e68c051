/* The gate, as other commands see it: a request goes in, and a record comes out. */
#pragma once

#include "front/gate/verdict.h"
#include "front/setup/setup.h"

#define RECORD_SCHEMA 1

struct gate_request {
    struct sandbox_options sandbox;
    const char *repository;
    /* A patch file, on the working tree or on `base_ref`; NULL judges the checkout's own changes.
     */
    const char *patch, *base_ref;
    bool staged;
    const char *against;
    const char *range; /* BASE..HEAD: two commits, in place of a patch */
    const char *since; /* a mark's directory: the checkout's changes count from there */

    const char *test_command;
    struct strings accepted;
    struct strings required_tests; /* ids that must pass with the patch */
    const char *batch;             /* a name that the jobs of one run of a batch share */
    const char *results;           /* the file that the batch writes meanwhile */
    struct strings left_out;       /* ignored files that the service's copy lacks */
    bool trust, deep, apply;
    bool shell;     /* a terminal is wanted afterwards */
    bool affected;  /* run only the tests that the change can reach */
    bool fail_fast; /* stop at the first regression that is confirmed */
    bool cold;      /* reuse no build output */
    uint64_t deep_budget_ms;
    bool scan_only;
    bool detailed; /* also record every test's result, and the diff */
};

bool check_accepted_codes(const struct strings *accepted, struct error *err);
/* Always gives a record: a failure is a STOPPED one. */
cJSON *judge(const struct gate_request *request);
cJSON *record_stopped(const char *cause);
int record_exit_status(const cJSON *record);
