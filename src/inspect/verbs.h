/* The verbs of testcell-inspect. Each answers a VERB_request with a VERB_reply. */
#pragma once

#include "common/protocol/affected.h"
#include "common/protocol/deep.h"
#include "common/protocol/dependencies.h"
#include "common/protocol/git.h"
#include "common/protocol/links.h"
#include "common/protocol/probes.h"
#include "common/protocol/prove.h"
#include "common/protocol/source.h"
#include "common/protocol/suite_run.h"

/* clang-format off */
#define EACH_VERB(DO) \
    DO(links) DO(tracked) DO(ignored) DO(commit) DO(apply) DO(checkout) DO(history) \
    DO(detect) DO(dependencies) DO(plan) DO(results) DO(source) DO(pin) DO(diff) \
    DO(select) DO(carry) DO(lineage) \
    DO(probes) DO(mutants) DO(calls) DO(replays) DO(context) DO(proposal)
/* clang-format on */

#define VERB(verb)                                                                                 \
    bool verb_##verb(const struct verb##_request *request, struct verb##_reply *reply,             \
                     struct error *err);
EACH_VERB(VERB)
