/* Findings, and the verdict that they add up to. Nothing here has any effect. */
#pragma once

#include "common/protocol/source.h"

enum severity { SEVERITY_NOTE, SEVERITY_REVIEW, SEVERITY_REJECT };

/* Each is its own exit status. */
enum verdict { VERDICT_MERGE, VERDICT_REJECT, VERDICT_STOPPED, VERDICT_REVIEW };

struct finding_code {
    const char *name;
    enum severity severity;
    const char *meaning;
};

/* Ends with a zeroed row. */
extern const struct finding_code finding_codes[];

/* The operator's say in severities. */
struct leniency {
    const cJSON *policy;
    struct strings accepted;
    bool trust;
};

enum severity severity_of(const struct finding *finding, const struct leniency *leniency);
enum verdict verdict_of(const struct finding_list *findings, const struct leniency *leniency);
const char *severity_name(enum severity severity);
const char *verdict_name(enum verdict verdict);
