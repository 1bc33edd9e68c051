/* The adapter for a command that no other recognises. */
#pragma once

#include "inspect/frameworks/framework.h"

void command_pin(const cJSON *suite, const struct change_set *changes,
                 const struct changed_file *file, struct pin *pin);
