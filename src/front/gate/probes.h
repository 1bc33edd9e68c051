/* Probe runs: where no coverage tool has shown that a unit of code ran, asks the code itself. */
#pragma once

#include "front/gate/gate.h"

enum evidence { EVIDENCE_UNKNOWN, EVIDENCE_NEVER_RAN, EVIDENCE_RAN };

/* A unit in doubt, and what became of it. */
struct doubt {
    const char *path;
    const struct code_unit *unit;
    enum evidence evidence;
    const char *why_unknown;
    struct number_list covered, missed; /* the lines that marks speak for */
};

struct doubts {
    struct doubt *items;
    size_t count;
};

/* On the patched tree; or on the base, for what the patch deletes. Those of one file come
 * together. */
bool probe(struct gate *gate, bool deleted, struct doubts *doubts, struct error *err);
/* Makes the run, which is of the patched tree, leave marks for the changed functions that it
 * executes. `marked` says whether any has one. */
bool mark_changed_functions(struct gate *gate, struct suite_run *run, bool *marked,
                            struct error *err);
/* Gives `untested` or `unchecked` for those of one file that did not prove to have run. */
void report_doubts(struct gate *gate, bool deleted, const struct doubt *doubts, size_t count);
/* How many, from position `at`, are about this file. */
size_t doubts_about(const struct doubts *doubts, size_t at, const char *path);
