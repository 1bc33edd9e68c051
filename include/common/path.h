/* Paths as text. Nothing here touches the file system. */
#pragma once

#include <stdbool.h>

/* "." and "" join to the other part. */
const char *path_join(const char *directory, const char *name);
const char *path_base(const char *path);
/* "." for a bare name. */
const char *path_parent(const char *path);
/* The end of `path`, from its extension's dot on; empty if it has none. */
const char *path_extension(const char *path);
/* Whether `path` is `directory` or lies below it. Every relative path lies within ".". */
bool path_within(const char *path, const char *directory);
/* `path` as seen from `directory`, or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *directory);
/* The way from one relative path to another, starting with ./ or ../. */
const char *path_from(const char *directory, const char *path);
/* Relative and not empty, with no empty, "." or ".." component. */
bool path_is_plain(const char *path);
bool path_has_component(const char *path, const char *name);
/* Resolves "." and ".." by text alone. */
const char *path_normalise(const char *path);
/* As in .gitignore: a pattern with no inner slash matches at any depth, `**` crosses directories,
 * and a pattern that matches a directory matches all below it. */
bool path_matches(const char *pattern, const char *path);
/* A line for .gitignore that matches this path alone. */
const char *path_as_pattern(const char *path);
/* Whether a component is .git in any case, which some file systems ignore. */
bool path_names_git(const char *path);
