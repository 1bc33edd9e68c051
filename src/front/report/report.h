/* Writes a record in the format that was asked for. */
#pragma once

#include "common/buffer.h"
#include "common/json.h"
#include "common/options.h"

struct report_options {
    bool json;
};

extern const struct option_spec report_option_specs[];

/* Whether the format needs a detailed record. */
bool report_wants_detail(const struct report_options *options);
bool report_write(const struct report_options *options, const cJSON *record, struct error *err);

void format_text(const cJSON *record, bool colour, struct buffer *out);
