#pragma once

#include "front/sandbox/sandbox.h"

/* Runs `true` in an empty workspace, to see whether these options work on this host. */
bool sandbox_try(const struct sandbox_options *options, cJSON **report, struct error *err);
