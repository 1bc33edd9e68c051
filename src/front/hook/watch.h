/* Where a repository stood at the start, and whether anything has happened to it since. */
#pragma once

#include "front/hook/conversation.h"
#include "front/hook/hook.h"

/* Adds the repository to the memory, as it is now or, `from_head`, as it was last committed. */
bool watch_start(const struct hook_settings *settings, struct conversation *conversation,
                 const char *workspace, bool from_head, struct error *err);
/* A text that changes when a file is written, made or removed. It takes no sandbox. */
bool watch_stamps(const struct watched *watched, const char **stamps, struct error *err);
/* The gate's record for all that has changed since the start. */
cJSON *watch_judge(const struct hook_settings *settings, const struct conversation *conversation,
                   const struct watched *watched);
