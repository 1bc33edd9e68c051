/* Where cached things live. No sandbox can write there. */
#pragma once

#include "common/error.h"

/* $XDG_CACHE_HOME/testcell/KIND, made private to the user. */
bool cache_directory(const char *kind, const char **path, struct error *err);
