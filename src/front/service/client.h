/* --via: has the service do the work, and gives the record that a local run would. */
#pragma once

#include "front/gate/judge.h"
#include "front/prove/prove.h"

/* Fills a `const char *`. */
extern const struct option_spec via_option_specs[];

/* Whether the service answers, and takes these settings. */
bool service_admits(const char *socket_path, const struct gate_request *settings,
                    struct error *err);

/* Each always gives a record: a failure is a STOPPED one. With no socket, judge_at judges here. */
cJSON *judge_at(const char *socket_path, const struct gate_request *request);
/* `objects` is the git directory of that name, and the only tree that is sent. */
cJSON *grade_via(const char *socket_path, const struct gate_request *settings, const char *objects,
                 const cJSON *assignment);
cJSON *survey_via(const char *socket_path, const struct gate_request *request);
bool prove_via(const char *socket_path, const struct prove_request *request, cJSON **record,
               struct error *err);
