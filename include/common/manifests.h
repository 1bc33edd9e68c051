/* The files in which projects declare their dependencies. */
#pragma once

#include <stdbool.h>

/* At the top of the workspace: dependencies that have no usual place in a project. */
#define DEPENDENCY_STORE ".testcell-deps"
/* At the top of the tree that an install runs in: our scripts, and what they read and report. */
#define INSTALL_SUPPORT ".testcell-install"

/* By its name alone: a manifest, a lockfile, or a package manager's settings. */
bool is_manifest(const char *path);
