/* The tree in the current directory. */
#pragma once

#include "common/json.h"

#define LARGEST_SOURCE (8 * MIB)

/* Its files and symlinks, without .git, installed dependencies, caches and build directories. */
const struct strings *project_files(void);
/* Tools leave such entries in the directories that they make. */
bool marks_foreign_directory(const char *name);
/* NULL if it is missing, is no regular file, or is larger than LARGEST_SOURCE. */
const char *project_read(const char *path);
/* NULL also if it is not JSON. */
cJSON *project_read_json(const char *path);
