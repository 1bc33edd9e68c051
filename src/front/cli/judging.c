#include "front/cli/judging.h"

#define REQUEST(field) offsetof(struct gate_request, field)

const struct option_spec testing_option_specs[] = {
    {"test", "COMMAND", OPTION_TEXT, REQUEST(test_command),
     "run this in place of the detected tests", NULL},
    {"affected", NULL, OPTION_FLAG, REQUEST(affected),
     "run only the tests that the change can reach", NULL},
    {"fail-fast", NULL, OPTION_FLAG, REQUEST(fail_fast),
     "try likely failures first, and stop at a regression", NULL},
    {"cold", NULL, OPTION_FLAG, REQUEST(cold), "reuse no build output of earlier runs", NULL},
    {"deep", NULL, OPTION_FLAG, REQUEST(deep), "also mutate the change, and compare its behaviour",
     NULL},
    {"deep-budget", "DURATION", OPTION_DURATION, REQUEST(deep_budget_ms),
     "the time that --deep may take", NULL},
    {0},
};

const struct option_spec leniency_option_specs[] = {
    {"trust", NULL, OPTION_FLAG, REQUEST(trust), "make danger findings notes", NULL},
    {"accept", "CODE", OPTION_LIST, REQUEST(accepted), "make findings with this code notes", NULL},
    {0},
};
