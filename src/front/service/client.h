/* --via: has the service do the work, and gives the record that a local run would. */
#pragma once

#include "front/gate/judge.h"
#include "front/prove/prove.h"

/* Fills a `const char *`. */
extern const struct option_spec via_option_specs[];

/* Always gives a record: a failure is a STOPPED one. */
cJSON *judge_via(const char *socket_path, const struct gate_request *request);
cJSON *survey_via(const char *socket_path, const struct gate_request *request);
bool prove_via(const char *socket_path, const struct prove_request *request, cJSON **record,
               struct error *err);
