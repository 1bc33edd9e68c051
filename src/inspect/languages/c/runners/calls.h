/* As much of CMake's and Meson's languages as finding and pinning tests needs: their calls. */
#pragma once

#include "inspect/frameworks/framework.h"

struct build_call {
    const char *name; /* in lower case */
    struct strings arguments;
    size_t start, end;
};

struct build_calls {
    struct build_call *items;
    size_t count;
};

/* Meson's arguments are tokens: words, quoted strings and single marks. */
struct build_calls cmake_parse(const char *text);
struct build_calls meson_parse(const char *text);
bool is_cmake_file(const char *path);
/* The call on one line, without its comments. */
const char *call_spelling(const struct build_call *call);
/* Put the base's definitions of tests back into a changed build file. */
void cmake_pin_tests(const struct changed_file *file, struct pin *pin);
void meson_pin_tests(const struct changed_file *file, struct pin *pin);
