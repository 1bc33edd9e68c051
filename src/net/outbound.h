/* Full outbound access for a sandbox, through pasta. */
#pragma once

#include "common/error.h"

/* Connects the network namespace that `listener` lives in, for as long as this process does. */
bool outbound_start(const char *pid_file, int listener, struct error *err);
