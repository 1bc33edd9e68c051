/* Which programs the operator provides. */
#pragma once

#include "front/sandbox/sandbox.h"

/* The absolute directories to look for programs in, best first. */
struct strings search_path(const struct sandbox *sandbox);
/* Where a path that the repository names leads; NULL if nowhere, or through a symlink that is not
 * the operator's. Whoever owns such a link could point it elsewhere once it had been checked. */
const char *resolved_for_repository(const struct sandbox *sandbox, const char *path);
/* Whether the program is one that the operator's PATH, policy or
 * toolchain managers provide. */
bool program_trusted(const struct sandbox *sandbox, const char *program);
/* Whether the directory is on the operator's PATH or in one of their toolchains. */
bool directory_trusted(const struct sandbox *sandbox, const char *directory);
/* Only for words that the operator typed: programs that they name by an absolute path may then be
 * shown, although they are not on PATH. */
void toolchains_trust(struct sandbox *sandbox, const struct strings *words);
