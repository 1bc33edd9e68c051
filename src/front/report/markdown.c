/* Markdown, for a pull request or a CI summary. All outside text is code, which no renderer links,
 * mentions or marks up. */
#include "front/report/formats.h"

#include <string.h>

#define LARGEST_SUMMARY (900 * KIB) /* A step summary may have 1 MiB. */
#define MOST_FINDINGS 60
#define MOST_STEPS 200
#define MOST_LINES 20
#define WIDEST_LINE 400

static const char *code(const char *text)
{
    text = text_shorten(text_printable_line(text), WIDEST_LINE);
    const char *fence = "`";
    while (strstr(text, fence))
        fence = text_format("%s`", fence);
    return text_format(fence[1] || !*text ? "%s %s %s" : "%s%s%s", fence, text, fence);
}

/* Each line has a prefix, so that none can close the fence. */
static void add_block(const char *text, size_t most, struct buffer *out)
{
    struct strings lines = excerpt_lines(text_printable(text), most);
    buffer_add_text(out, "\n```text\n");
    strings_each(line, &lines)
        buffer_format(out, "| %s\n", text_shorten(line, WIDEST_LINE));
    buffer_add_text(out, "```\n");
}

static void add_counts(const char *label, const cJSON *counts, struct buffer *out)
{
    buffer_format(out, "| %s | %d | %d | %d |\n", label, json_int(counts, "passed", 0),
                  json_int(counts, "failed", 0), json_int(counts, "skipped", 0));
}

static void add_finding(const cJSON *finding, struct buffer *out)
{
    const char *place = finding_place(finding);
    buffer_format(out, "\n**%s** %s%s%s\n", by_severity(finding, "Reject", "Review", "Note"),
                  code(json_text(finding, "code", "")), *place ? " in " : "",
                  *place ? code(place) : "");
    add_block(finding_explanation(finding), MOST_LINES, out);
}

static void add_footer(const cJSON *record, size_t limit, struct buffer *out)
{
    if (json_int(json_get(record, "tests"), "total", 0)) {
        buffer_add_text(out, "\n| Tests | Passed | Failed | Skipped |\n|---|--:|--:|--:|\n");
        add_counts("Before", json_get(record, "base_tests"), out);
        add_counts("After", json_get(record, "tests"), out);
    }
    struct strings steps = step_lines(record);
    size_t room = limit / 4 / WIDEST_LINE;
    if (steps.count && room) {
        buffer_add_text(out, "\nSteps:\n");
        add_block(strings_join(&steps, "\n"), room < MOST_STEPS ? room : MOST_STEPS, out);
    }
    if (whole_time(record))
        buffer_format(out, "\nIt took %s.\n", whole_time(record));
    if (deep_summary(record))
        buffer_format(out, "\nDeep checks: %s\n", code(deep_summary(record)));
    if (refused_hosts(record))
        buffer_format(out, "\nRefused hosts: %s\n", code(refused_hosts(record)));
    if (cJSON_IsFalse(json_get(json_get(record, "sandbox"), "isolated")))
        buffer_add_text(out, "\n**The tests ran without isolation.**\n");
}

void format_markdown_within(const cJSON *record, size_t limit, struct buffer *out)
{
    struct buffer footer = {0};
    add_footer(record, limit, &footer);
    buffer_format(out, "## testcell: %s\n\n%s\n", code(json_text(record, "verdict", "")),
                  code(json_text(record, "summary", "")));
    if (strchr(json_text(record, "cause", ""), '\n') && limit > 4 * MOST_LINES * WIDEST_LINE)
        add_block(json_text(record, "cause", ""), MOST_LINES, out);
    size_t shown = 0, left_out = 0;
    json_each(finding, json_get(record, "findings")) {
        struct buffer text = {0};
        if (!left_out && shown++ < MOST_FINDINGS)
            add_finding(finding, &text);
        if (text.length && out->length + text.length + footer.length + WIDEST_LINE <= limit)
            buffer_add_text(out, text.data);
        else
            left_out++;
    }
    if (left_out)
        buffer_format(out, "\nAnd %zu more finding%s.\n", left_out, plural(left_out));
    buffer_add_text(out, buffer_text(&footer));
}

void format_markdown(const cJSON *record, struct buffer *out)
{
    format_markdown_within(record, LARGEST_SUMMARY, out);
}
