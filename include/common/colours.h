/* The sequences with which programs colour their output for a terminal. */
#pragma once

#include <stddef.h>

/* A terminated copy without them. `length` becomes the copy's. */
char *without_colour_codes(const char *bytes, size_t *length);
