/* Virtualenvs in the workspace. What they point to is the repository's choice. */
#pragma once

#include "front/toolchains/installation.h"

/* Their `bin` directories, relative to the workspace: those of `directory` first. */
struct strings virtualenvs_near(const struct sandbox *sandbox, const char *directory);
/* Shows the interpreter behind `bin`, or fails if the operator does not provide it. One whose
 * interpreter is gone is not `usable`. */
bool virtualenv_show(struct sandbox *sandbox, const char *bin, struct toolchain *toolchain,
                     bool *usable, struct error *err);
