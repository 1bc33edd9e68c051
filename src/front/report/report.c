#include "front/report/report.h"

#include "common/files.h"

#include <stdlib.h>
#include <unistd.h>

const struct option_spec report_option_specs[] = {
    {"json", NULL, OPTION_FLAG, offsetof(struct report_options, json), "print the record as JSON",
     NULL},
    {0},
};

bool report_wants_detail(const struct report_options *options)
{
    (void)options;
    return false;
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

bool report_write(const struct report_options *options, const cJSON *record, struct error *err)
{
    struct buffer out = {0};
    if (options->json)
        buffer_format(&out, "%s\n", json_print(record));
    else
        format_text(record, wants_colour(), &out);
    return write_all(STDOUT_FILENO, out.data, out.length) ||
           fail_errno(err, "cannot write the report");
}
