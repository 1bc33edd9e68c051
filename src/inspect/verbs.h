/* The verbs of testcell-inspect. docs/inspector.md describes their requests and replies. */
#pragma once

#include "common/protocol/suite_run.h"

#define VERB(verb)                                                                                 \
    bool verb_##verb(const struct verb##_request *request, struct verb##_reply *reply,             \
                     struct error *err)

typedef bool inspect_verb(const cJSON *request, cJSON *reply, struct error *err);

inspect_verb verb_links, verb_tracked, verb_ignored, verb_commit, verb_apply, verb_checkout,
    verb_history, verb_dependencies, verb_source, verb_pin, verb_diff, verb_context, verb_proposal,
    verb_mutants, verb_calls;
VERB(detect);
VERB(plan);
VERB(results);
