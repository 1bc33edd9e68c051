/* The report command: another view of a record that was saved as JSON. */
#include "front/report/report.h"

#include "front/cli/command.h"
#include "front/gate/judge.h"

#define LARGEST_RECORD (256 * MIB)

static bool show(const struct report_options *options, const struct strings *operands,
                 struct error *err)
{
    if (operands->count != 1)
        return fail(err, "name one record, as in: testcell report record.json --format html");
    const char *path = operands->items[0];
    cJSON *record = NULL;
    if (!json_read_file(text_equal(path, "-") ? "/dev/stdin" : path, LARGEST_RECORD, &record, err))
        return false;
    if (json_int(record, "schema", 0) > RECORD_SCHEMA)
        return fail(err, "%s was written by a later testcell; upgrade to read it", path);
    const char *verdict = json_text(record, "verdict", "");
    if (!text_is(verdict, "MERGE", "PASS", "REJECT", "REVIEW", "STOPPED") ||
        !cJSON_IsArray(json_get(record, "findings")))
        return fail(err, "%s is not a record of gate, check or scan; save one with --json", path);
    return report_prepare(options, err) && report_write(options, record, err);
}

static int run(void *values, const struct strings *operands)
{
    struct error err;
    return command_status(show(values, operands, &err), &err);
}

const struct command report_command = {
    .name = "report",
    .operands = "RECORD|-",
    .summary = "Show a saved record in another format",
    .groups = (const struct option_group[]){{report_option_specs, 0}, {0}},
    .values_size = sizeof(struct report_options),
    .run = run,
};
