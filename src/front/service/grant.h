/* A caller's options can only tighten the service's. */
#pragma once

#include "front/gate/judge.h"

/* Replaces the request's sandbox options with `own`, tightened as the caller asked. `service` was
 * opened with `own`. */
bool grant(const struct sandbox *service, const struct sandbox_options *own,
           struct gate_request *request, struct error *err);
