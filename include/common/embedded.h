/* Files built into the program: policy data and the scripts that run inside a sandbox. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *path;    /* in the source tree */
    const char *content; /* followed by a NUL */
    size_t length;
};

/* Ends with a zeroed row. The Makefile's EMBED_ variables say what each program holds. */
extern const struct embedded_file embedded_files[];

/* NULL if there is no such file. */
const struct embedded_file *embedded_find(const char *path);
