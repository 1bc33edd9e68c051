/* The tree in the current directory. It is indexed once for each call, at the first look-up, which
 * must not come between an arena_mark and its rewind. */
#pragma once

#include "common/json.h"

#define LARGEST_SOURCE (8 * MIB)

/* Its files and symlinks, sorted, without .git, installed dependencies, caches and build
 * directories. */
const struct strings *project_files(void);
/* Both are sorted, take logarithmic time, and are views of the index that must not grow. */
struct strings project_files_below(const char *directory);
struct strings project_files_named(const char *name);
bool project_has(const char *path);
/* The innermost directory that has a file of this name, from `directory` upward; or NULL. */
const char *project_nearest(const char *directory, const char *name);

/* Whether the file lies in a copy of someone else's code. */
bool project_is_vendored(const char *path);
/* The same, or in a fixture, an example, a template or a hidden directory: no place for a suite. */
#define project_is_foreign(path) (project_foreign_root(path) != NULL)
/* The outermost directory that makes it so, or NULL. */
const char *project_foreign_root(const char *path);
/* Tools leave such entries in the directories that they make. */
bool marks_foreign_directory(const char *name);

/* NULL if it is missing, is no regular file, or is larger than the limit. */
const char *project_read_within(const char *path, size_t limit);
#define project_read(path) project_read_within((path), LARGEST_SOURCE)
#define project_read_lockfile(path) project_read_within((path), 128 * MIB)
/* NULL also if it is not JSON. */
cJSON *project_read_json(const char *path);
