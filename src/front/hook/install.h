/* Puts the hook into an agent's settings, and takes it out. */
#pragma once

#include "front/hook/agents.h"

/* The user's own settings, or those of the repository that holds `directory`. */
bool settings_path(const struct agent *agent, bool of_user, const char *directory,
                   const char **path, struct error *err);
/* Leaves `command` as our one hook for each event; NULL leaves none. All else stays. */
bool settings_edit(const struct agent *agent, const char *path, const char *command, bool *changed,
                   struct error *err);
