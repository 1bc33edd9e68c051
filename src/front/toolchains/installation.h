/* What must be shown of one installed program that the operator provides. */
#pragma once

#include "front/sandbox/sandbox.h"

struct toolchain {
    const char *executable;  /* absolute, or relative to the workspace when it lies inside */
    const char *interpreter; /* of a virtualenv in the workspace, if that lies outside; or NULL */
    struct exposure exposure;
    const char *fingerprint; /* changes when it, or the set of packages installed in it, does */
};

/* $variable if it is absolute, or else `fallback` in the home directory. */
const char *directory_from(const char *variable, const char *fallback);
bool is_program(const char *path);
/* Whether every job sees this path anyway. */
bool in_userland(const char *path);
bool is_python(const char *name);

/* Shows the program, the links that lead to it, and the parts of the prefix that it lies in. */
void installation_show(const struct sandbox *sandbox, const char *program,
                       struct exposure *exposure);
/* The same for a path that the repository chose: only where it ends is the operator's. */
void installation_show_target(const struct sandbox *sandbox, const char *program,
                              struct exposure *exposure);
/* The program that a script's first line names: a path, a name for PATH, or NULL. */
const char *installation_interpreter(const char *program);
const char *installation_fingerprint(const char *program, const struct exposure *exposure);
