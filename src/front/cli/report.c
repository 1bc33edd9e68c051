/* The report command: another view of a record that was saved as JSON. */
#include "front/report/report.h"

#include "front/cli/command.h"
#include "front/cli/judging.h"

static bool show(const struct report_options *options, const struct strings *operands,
                 struct error *err)
{
    if (operands->count != 1)
        return fail(err, "name one record, as in: testcell report record.json --format html");
    cJSON *record = NULL;
    return record_load(operands->items[0], &record, err) && report_prepare(options, err) &&
           report_write(options, record, err);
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
