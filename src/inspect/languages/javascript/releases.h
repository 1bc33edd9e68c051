/* Which release of pnpm or Yarn a project's files call for. */
#pragma once

#include "common/json.h"

struct release {
    const char *package; /* to fetch, if the host's copy does not fit */
    const char *fits;    /* an extended regular expression for the versions that do */
};

/* `lock` holds the lines of the lockfile, which may be none. */
struct release pnpm_release(const char *directory, const struct strings *lock);
struct release yarn_release(const char *directory, const struct strings *lock);
