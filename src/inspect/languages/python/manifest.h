/* The files in which Python projects keep their settings, each read as a table. */
#pragma once

#include "common/json.h"

/* TOML is read as it is. An INI file gives its sections, and each value as a list of lines. A
 * script such as setup.py gives the literals that it names. Accepts
 * NULL. */
cJSON *manifest_parse(const char *name, const char *text);
cJSON *manifest_read(const char *directory, const char *name);
