/* testcell-net reads a sandbox's bytes while it holds the host's network, so it keeps little else.
 */
#pragma once

#include "common/error.h"

#include <sys/types.h>

/* Leaves no capability, no way to write a file or start a program, and (given Landlock) nothing to
 * read but what name lookups need. Root becomes nobody, unless `keep_user`. */
bool confine(bool keep_user, struct error *err);
/* Has the kernel kill us when `parent` ends. Fails if it already has. */
bool die_with(pid_t parent);
