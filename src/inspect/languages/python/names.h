/* The parts of python_resolver. */
#pragma once

#include "inspect/checks/names/world.h"
#include "inspect/languages/python/source.h"

extern const struct name_reader python_name_reader;

bool is_python_builtin(const char *name);
bool is_python_standard_module(const char *name);
struct strings python_standard_modules(void);
/* On a top-level module that is neither the project's nor the standard library's. */
struct ruling python_rule_on_package(struct world *world, const char *path, const char *name);
