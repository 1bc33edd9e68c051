/* The parts of script_resolver. */
#pragma once

#include "inspect/checks/names/world.h"
#include "inspect/languages/javascript/source.h"

extern const struct name_reader script_name_reader;

void script_exports(const struct syntax *syntax, struct module_facts *facts);
/* The names that a declaration or a pattern binds. */
void script_bound_names(TSNode node, struct nodes *names);
bool is_script_global(const char *name);
bool is_node_module(const char *name);
struct strings node_modules_built_in(void);
struct ruling script_rule_on_package(struct world *world, const char *path, const char *specifier);
