/* Version managers. Their shims are never run: the version is chosen here, as they would. */
#pragma once

#include "front/sandbox/sandbox.h"

struct resolution {
    struct strings chosen; /* the versions that the project names */
    const char *choice;    /* as in struct toolchains */
    struct strings others; /* the manager's default, or the program itself */
};

/* What `program`, found on the operator's PATH, stands for in `directory` of the workspace. */
bool managers_resolve(struct sandbox *sandbox, const char *program, const char *directory,
                      struct resolution *resolution, struct error *err);
/* The directories in which the operator's managers keep their installations. */
struct strings managers_directories(const struct strings *search_path);
