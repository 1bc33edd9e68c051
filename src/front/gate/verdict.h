/* Findings, and the verdict that they add up to. Nothing here has any effect. */
#pragma once

#include "common/json.h"

enum severity { SEVERITY_NOTE, SEVERITY_REVIEW, SEVERITY_REJECT };

/* Each is its own exit status. */
enum verdict { VERDICT_MERGE, VERDICT_REJECT, VERDICT_STOPPED, VERDICT_REVIEW };

struct finding {
    const char *code;
    const char *message; /* one sentence; all that follows is optional */
    const char *detail;  /* the few lines that explain it */
    const char *path, *test;
    int line;
    const char *rule, *class, *hint;
    bool mild;                 /* a danger that honest tests have too */
    bool binding;              /* the job itself asked for this, so nothing waives it */
    struct strings more_tests; /* others with the same cause */
};

struct findings {
    struct finding *items;
    size_t count;
};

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
enum verdict verdict_of(const struct findings *findings, const struct leniency *leniency);
const char *severity_name(enum severity severity);
const char *verdict_name(enum verdict verdict);
