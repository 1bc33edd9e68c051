/* Settings files that people write: JSON, held against one of our embedded JSON Schemas. */
#pragma once

#include "common/buffer.h"
#include "common/json.h"

#define POLICY_SCHEMA "policy/schemas/policy.json"
#define LARGEST_SETTINGS MIB

/* An error names `path` and the line. Values of the format "path" come back absolute: `~/` is the
 * home directory, and a relative one starts in the directory of `path`. */
bool settings_parse(const struct buffer *content, const char *path, const char *schema_path,
                    cJSON **settings, struct error *err);
