/* The views of a record. Adding one is a file, and a row in report.c. */
#pragma once

#include "common/buffer.h"
#include "common/json.h"

typedef void record_format(const cJSON *record, struct buffer *out);

record_format format_markdown, format_sarif, format_junit, format_html, format_github,
    format_gitlab;

/* Leaves out findings, so that `out` holds at most `limit` bytes; but never under 8 KiB. */
void format_markdown_within(const cJSON *record, size_t limit, struct buffer *out);

/* Outside text for XML or HTML, in an element or an attribute. It never starts a line. */
const char *markup_text(const char *text);
#define markup_field(object, key) markup_text(json_text((object), (key), ""))
/* A finding's message, with its detail, output, command and hint on further lines. */
const char *finding_explanation(const cJSON *finding);
/* At most `most` lines: of a longer text, its start, a line that counts the gap, and its end. */
struct strings excerpt_lines(const char *text, size_t most);
/* "path:line", "path" or "". */
const char *finding_place(const cJSON *finding);
/* One of the three words, by the finding's severity. */
const char *by_severity(const cJSON *finding, const char *reject, const char *review,
                        const char *note);
/* For formats that need a file: the finding's own, else the first changed one, else NULL. */
const char *finding_file(const cJSON *record, const cJSON *finding);
/* A printable line for each step of the test command: its outcome, its time and what it is. */
struct strings step_lines(const cJSON *record);
/* As in "12.3 s in all"; NULL for a record that has no time. */
const char *whole_time(const cJSON *record);
/* What --deep did, and the hosts that the proxy refused; or NULL. */
const char *deep_summary(const cJSON *record);
const char *refused_hosts(const cJSON *record);
