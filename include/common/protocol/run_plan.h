/* What `testcell-run --print-plan` prints. docs/sandbox.md describes it. */
#pragma once

#include "common/protocol/message.h"

#define RUN_PLAN_SCHEMA 1

MESSAGE(plan_entry, (REQUIRED, text, path) (REQUIRED, text, kind))
MESSAGE(run_plan,
    (REQUIRED, number, schema) (REQUIRED, list(plan_entry), entries) (REQUIRED, texts, env))
