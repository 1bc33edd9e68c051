/* Version managers. Their shims are never run: the version is chosen here, as they would. */
#pragma once

#include "front/sandbox/sandbox.h"

/* Adds what `program`, found on the operator's PATH, stands for: itself, or the installed versions
 * that its manager would choose in `directory` of the workspace. */
bool managers_resolve(struct sandbox *sandbox, const char *program, const char *directory,
                      struct strings *programs, struct error *err);
/* The directories in which the operator's managers keep their installations. */
struct strings managers_directories(const struct strings *search_path);
