/* The gate as a coding agent's hook. */
#pragma once

#include "front/gate/judge.h"
#include "front/hook/agents.h"

struct hook_settings {
    struct gate_request gate;
    const char *via;
    uint64_t max_rounds;
};

/* Never fails: what goes wrong is for the person. */
struct answer hook_answer(const struct hook_settings *settings, const struct agent *agent,
                          const struct event *event);
