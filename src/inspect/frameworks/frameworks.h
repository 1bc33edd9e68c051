/* The table of frameworks. */
#pragma once

#include "inspect/frameworks/framework.h"

/* The framework of a suite. */
bool framework_of(const cJSON *suite, const struct framework **framework, struct error *err);
