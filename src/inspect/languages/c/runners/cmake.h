/* As much of CMake's language as finding and pinning tests needs. */
#pragma once

#include "inspect/frameworks/framework.h"

struct cmake_command {
    const char *name; /* in lower case */
    struct strings arguments;
    size_t start, end;
};

struct cmake_commands {
    struct cmake_command *items;
    size_t count;
};

struct cmake_commands cmake_parse(const char *text);
/* Puts the base's definitions of tests back into a changed CMake file. */
void cmake_pin(const struct suite_description *suite, const struct change_set *changes,
               const struct changed_file *file, struct pin *pin);
