/* What tools put into a workspace: installed dependencies, and caches. */
#pragma once

#include "common/listing.h"

/* Whether it is a directory that a package manager or a compiler fills. */
bool is_installed_directory(const struct tree_listing *tree, const struct tree_entry *entry);
/* The outermost such directory that is or holds `path`, or NULL. */
const char *installed_root(const struct tree_listing *tree, const char *path);
/* Whether the name is that of a tool's cache or an editor's scratch file. */
bool is_tool_cache(const char *path);
/* Lines for a .gitignore that cover both kinds. */
struct strings generated_patterns(const struct tree_listing *tree);
