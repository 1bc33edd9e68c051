/* The table of frameworks. */
#pragma once

#include "inspect/frameworks/framework.h"

/* Each in turn, then NULL. */
const struct framework *framework_at(size_t index);
/* The framework of a suite. */
bool framework_of(const struct suite_description *suite, const struct framework **framework,
                  struct error *err);
