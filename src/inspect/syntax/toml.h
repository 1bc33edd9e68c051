/* TOML 1.0, through tree-sitter's grammar. Keys are named by dotted paths, such as bin.0.name, and
 * `keys` is an extended glob for some of them, with all that lies below. */
#pragma once

#include "common/json.h"

/* As much as can be read. Accepts NULL. A value that is not a string, an array or a table comes as
 * its text. */
cJSON *toml_parse(const char *text);
/* False for a syntax error, and for a key or a table that is defined twice. */
bool toml_is_valid(const char *text);
/* Follows a path such as "tool.poetry.group". */
cJSON *toml_get(const cJSON *table, const char *path);
/* Sorted lines of PATH=JSON, equal for documents that agree on these keys. If a document has
 * errors, any part of it may matter, so its whole text is among them. */
const char *toml_select(const cJSON *document, const char *keys);
/* `after`, with these keys as `before` has them and the rest as written; or NULL if that cannot be
 * had by moving whole lines. */
const char *toml_restore(const char *before, const char *after, const char *keys);
