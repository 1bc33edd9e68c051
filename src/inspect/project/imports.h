/* What a file imports, going by its text. It is quick enough to ask of thousands of files. */
#pragma once

#include "common/text.h"

bool may_have_imports(const char *path);
/* The paths that its imports may mean: of directories, or of files with or without extensions. */
struct strings imported_paths(const char *path, const char *text);
