/* Prove, as other commands see it: a request goes in, and a record comes out. */
#pragma once

#include "common/buffer.h"
#include "front/prove/request.h"

#define PROOF_SCHEMA 1

/* `path` may be "-" for standard input. */
bool intent_read(const char *path, const char **intent, struct error *err);
/* Always gives a record: a failure is a STOPPED one. */
cJSON *prove(const struct prove_request *request);
cJSON *proof_stopped(const char *cause);
int proof_exit_status(const cJSON *record);
void format_proof(const cJSON *record, bool colour, struct buffer *out);
