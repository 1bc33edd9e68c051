/* What a project's own files say of how its tests are run. Nothing found here is ever run unasked,
 * so CI files are only skimmed for their commands. */
#pragma once

#include "common/map.h"
#include "common/protocol/suite.h"

/* The makefile that make would read there, or NULL. */
const char *makefile_in(const char *directory);
/* By target, its prerequisites as written, with those of the files it includes. Accepts NULL. */
struct map make_rules(const char *path);
/* Each command, or block of commands, that the project's CI runs. */
struct suggestion_list ci_commands(void);
/* The few commands of its CI, tox.ini and Makefile that are most likely to run its tests. */
struct suggestion_list suggest_test_commands(void);
