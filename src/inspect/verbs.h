/* The verbs of testcell-inspect. docs/inspector.md describes their requests and replies. */
#pragma once

#include "common/protocol/dependencies.h"
#include "common/protocol/git.h"
#include "common/protocol/links.h"
#include "common/protocol/suite_run.h"

#define EACH_VERB(DO)                                                                              \
    DO(links)                                                                                      \
    DO(tracked) DO(ignored) DO(commit) DO(apply) DO(checkout) DO(history) DO(dependencies)         \
        DO(detect) DO(plan) DO(results)

#define VERB(verb)                                                                                 \
    bool verb_##verb(const struct verb##_request *request, struct verb##_reply *reply,             \
                     struct error *err);
EACH_VERB(VERB)

typedef bool inspect_verb(const cJSON *request, cJSON *reply, struct error *err);

inspect_verb verb_source, verb_pin, verb_diff, verb_context, verb_proposal, verb_mutants,
    verb_calls;
