/* Writes a record in the format that was asked for. */
#pragma once

#include "common/buffer.h"
#include "common/json.h"
#include "common/options.h"

struct report_options {
    bool json, detailed;
    const char *format, *out;
};

extern const struct option_spec report_option_specs[];

/* Whether the format needs a detailed record. */
bool report_wants_detail(const struct report_options *options);
/* Finds out early that the file cannot be written. */
bool report_prepare(const struct report_options *options, struct error *err);
/* With a file, standard output still gets the text, or the JSON. */
bool report_write(const struct report_options *options, const cJSON *record, struct error *err);
/* Whether standard output is a terminal whose user wants colour. */
bool report_in_colour(void);

/* Of at most 6,000 bytes. */
void format_agent(const cJSON *record, struct buffer *out);
void format_text(const cJSON *record, bool colour, struct buffer *out);
