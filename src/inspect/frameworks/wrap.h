/* Scripts that stand in front of a plan's command, whatever its framework. */
#pragma once

#include "inspect/frameworks/plan.h"

#define SHARED_SCRIPTS "src/inspect/frameworks/scripts/"

/* Makes the command `sh SCRIPT ARGUMENT COMMAND...`, with a script that is built in. */
bool wrap_command(struct plan *plan, const char *source, const char *argument, struct error *err);
/* If the suite has `plain_copy`, has the command run where it can rename any directory. */
bool plain_copy_plan(struct plan *plan, struct error *err);
