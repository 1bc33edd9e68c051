#include "front/cli/judging.h"

#define LARGEST_RECORD (256 * MIB)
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

bool record_load(const char *path, cJSON **record, struct error *err)
{
    if (!json_read_file(text_equal(path, "-") ? "/dev/stdin" : path, LARGEST_RECORD, record, err))
        return false;
    if (json_int(*record, "schema", 0) > RECORD_SCHEMA)
        return fail(err, "%s was written by a later testcell; upgrade to read it", path);
    const char *verdict = json_text(*record, "verdict", "");
    return (text_is(verdict, "MERGE", "PASS", "REJECT", "REVIEW", "STOPPED") &&
            cJSON_IsArray(json_get(*record, "findings"))) ||
           fail(err, "%s is not a record of gate, check or scan; save one with --json", path);
}
