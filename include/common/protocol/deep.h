/* The verbs of --deep. */
#pragma once

#include "common/protocol/change.h"

/* What a check could not reach. */
MESSAGE(omission, (REQUIRED, text, path) (REQUIRED, text, what) (REQUIRED, text, why))

MESSAGE(mutants_request, (REQUIRED, part(change_request), change) (REQUIRED, texts, paths))
MESSAGE(planned_mutant,
    (REQUIRED, text, path) (REQUIRED, number, line) (REQUIRED, number, statement_line)
    (REQUIRED, number, start) (REQUIRED, number, end) /* bytes of the patched file */
    (REQUIRED, text, replacement) (REQUIRED, text, diff)
    (REQUIRED, flag, executable) (REQUIRED, flag, compiled))
MESSAGE(mutants_reply,
    (REQUIRED, list(planned_mutant), mutants)
    (REQUIRED, number, total) /* with those that were too many to list */
    (REQUIRED, list(omission), left_out))

/* Writes files that record their calls to out/layer, and scripts to out/support. */
MESSAGE(calls_request,
    (REQUIRED, part(change_request), change)
    (REQUIRED, one(suite_description), suite) (REQUIRED, texts, paths) (REQUIRED, text, out))
MESSAGE(calls_reply,
    (REQUIRED, texts, instrumented)
    (OPTIONAL, text, replay)) /* the script in out/support that replays them */

/* `directory` holds its answers. `guise` is "plain", "decoy" or "testing". */
MESSAGE(replay_run, (REQUIRED, text, directory) (REQUIRED, text, guise) (REQUIRED, flag, patched))
MESSAGE(replays_request, (REQUIRED, text, support) (REQUIRED, list(replay_run), replays))
MESSAGE(call_difference,
    (REQUIRED, text, path) (REQUIRED, number, line) (REQUIRED, text, call)
    (REQUIRED, text, first) (REQUIRED, text, second) /* the two results */
    (REQUIRED, flag, own))                           /* the function itself was changed */
MESSAGE(replays_reply,
    (REQUIRED, list(call_difference), two_faced) /* with the signs of testing, and without */
    (REQUIRED, list(call_difference), changed)   /* on the base, and with the patch */
    (REQUIRED, list(omission), left_out)
    (REQUIRED, number, functions) (REQUIRED, number, calls) /* how many were replayed */
    (OPTIONAL, text, failure))
