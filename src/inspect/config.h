/* The repository's .testcell.json. policy/schemas/config.json lists its keys. */
#pragma once

#include "common/json.h"

#define CONFIG_FILE ".testcell.json"
#define CONFIG_SCHEMA "policy/schemas/config.json"

/* From the current directory, validated. An empty object if there is none. */
bool config_read(cJSON **config, struct error *err);
