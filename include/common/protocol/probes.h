/* The verb `probes`: writes a layer in which chosen units of code show that they ran. */
#pragma once

#include "common/protocol/change.h"

/* A mark leaves a file. An armed trap fails; a disarmed one is the same edit with no effect. */
enum probe_kind { PROBE_MARK, PROBE_ARMED, PROBE_DISARMED };
CHOICE(probe_kind, "mark", "armed", "disarmed")

/* A unit, as the verb `source` named it. Those of one file come together. */
MESSAGE(probe_target, (REQUIRED, text, path) (REQUIRED, text, name) (REQUIRED, number, line))

MESSAGE(probes_request,
    (REQUIRED, part(change_request), change)
    (REQUIRED, flag, deleted) /* the units are the base's */
    (REQUIRED, choice(probe_kind), kind) (REQUIRED, list(probe_target), targets)
    (REQUIRED, text, marks) /* a path, to which each mark adds its number */
    (REQUIRED, text, out))  /* the layer goes to its layer/ */

MESSAGE(placed_mark, (REQUIRED, number, number) (REQUIRED, numbers, lines))
MESSAGE(probed_unit,
    (REQUIRED, list(placed_mark), marks)
    (REQUIRED, flag, needs_trap) /* it may have run although no mark says so */
    (REQUIRED, flag, breaks_build) /* its trap does, and so has no disarmed form */
    (OPTIONAL, text, obstacle))  /* why no probe can be placed */
MESSAGE(probes_reply, (REQUIRED, list(probed_unit), units)) /* one for each target */
