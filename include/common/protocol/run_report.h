/* From the runner, or a backend in its place, to whoever started it. Users read it too, so
 * docs/sandbox.md describes it. */
#pragma once

#include "common/protocol/message.h"

#define RUN_REPORT_SCHEMA 1

MESSAGE(run_times,
    (REQUIRED, amount, wall_ms) (REQUIRED, amount, user_ms) (REQUIRED, amount, system_ms))
MESSAGE(run_peak, (REQUIRED, amount, memory) (REQUIRED, amount, disk) (REQUIRED, amount, pids))
MESSAGE(run_output,
    (REQUIRED, amount, stdout_bytes) (REQUIRED, amount, stderr_bytes) (REQUIRED, flag, truncated))

MESSAGE(run_report,
    (REQUIRED, number, schema) (REQUIRED, text, outcome) (REQUIRED, number, exit_code)
    (OPTIONAL, number, signal) (OPTIONAL, text, error) (OPTIONAL, text, message)
    (OPTIONAL, one(run_times), times) (OPTIONAL, one(run_peak), peak)
    (OPTIONAL, one(run_output), output)
    (OPTIONAL, json, limits) (OPTIONAL, json, enforcement) /* by the name of each limit */
    (OPTIONAL, json, gaps) /* what a mechanism misses, by the same names */
    (REQUIRED, number, landlock) (REQUIRED, texts, hidden))
