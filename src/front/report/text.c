/* The report for a person at a terminal: the verdict and its reason first. */
#include "front/report/formats.h"
#include "front/report/report.h"

#include <string.h>

#define MOST_FINDINGS 30
#define MOST_DETAIL_LINES 12
#define WIDEST_DETAIL 240

static const char *paint(bool colour, const char *word, const char *text)
{
    const char *code = "2";
    if (text_is(word, "MERGE", "PASS"))
        code = "1;32";
    else if (text_is(word, "REJECT", "reject"))
        code = "1;31";
    else if (text_is(word, "REVIEW", "review", "STOPPED"))
        code = "1;33";
    return colour ? text_format("\033[%sm%s\033[0m", code, text) : text;
}

static const char *field(const cJSON *object, const char *key)
{
    return text_printable_line(json_text(object, key, ""));
}

static const char *one_line(const char *text)
{
    return text_shorten(text_printable_line(text), WIDEST_DETAIL);
}

static void add_detail(const char *detail, struct buffer *out)
{
    struct strings lines = excerpt_lines(text_printable(detail), MOST_DETAIL_LINES);
    strings_each(line, &lines)
        buffer_format(out, "    | %s\n", text_shorten(line, WIDEST_DETAIL));
}

static void add_finding(const cJSON *finding, bool colour, struct buffer *out)
{
    const char *severity = field(finding, "severity"), *path = field(finding, "path");
    int line = json_int(finding, "line", 0);
    buffer_format(out, "\n  %s %s%s%s%s\n", paint(colour, severity, severity),
                  field(finding, "code"), *path ? "  " : "", path,
                  line ? text_format(":%d", line) : "");
    struct strings lines = text_split(text_printable(json_text(finding, "message", "")), '\n');
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(out, "    %s%s\n", i ? "| " : "", lines.items[i]);
    add_detail(json_text(finding, "detail", ""), out);
    if (json_get(finding, "output"))
        buffer_add_text(out, "    its output ends:\n");
    add_detail(json_text(finding, "output", ""), out);
    struct strings more = json_strings(finding, "more_tests");
    if (more.count)
        buffer_format(out, "    also: %s\n", one_line(strings_join(&more, ", ")));
    if (json_get(finding, "rerun"))
        buffer_format(out, "    rerun: %s\n", field(finding, "rerun"));
    if (json_get(finding, "hint"))
        buffer_format(out, "    %s\n", field(finding, "hint"));
}

static void add_tests(const cJSON *record, struct buffer *out)
{
    const cJSON *tests = json_get(record, "tests");
    if (json_int(tests, "total", 0))
        buffer_format(
            out, "Tests:   %d passed, %d failed, %d skipped (%d passed without the patch)\n",
            json_int(tests, "passed", 0), json_int(tests, "failed", 0),
            json_int(tests, "skipped", 0), json_int(json_get(record, "base_tests"), "passed", 0));
    struct strings steps = step_lines(record);
    strings_each(line, &steps)
        buffer_format(out, "%-8s %s\n", line == steps.items[0] ? "Steps:" : "", line);
    json_each(suite, json_get(record, "suites")) {
        const char *directory = field(suite, "directory");
        if (json_true(suite, "ran"))
            buffer_format(out, "Ran:     %s%s, with %s%s\n", field(suite, "command"),
                          text_equal(directory, ".") ? "" : text_format(" in %s", directory),
                          field(suite, "executable"),
                          json_true(suite, "base_cached") ? " (the base's run was cached)" : "");
    }
}

static void add_footer(const cJSON *record, struct buffer *out)
{
    const cJSON *sandbox = json_get(record, "sandbox");
    struct strings changed = json_strings(record, "changed");
    if (changed.count)
        buffer_format(out, "\nChanged: %s\n", one_line(strings_join(&changed, ", ")));
    add_tests(record, out);
    if (whole_time(record) && json_first(json_get(record, "suites")))
        buffer_format(out, "Time:    %s\n", whole_time(record));
    if (deep_summary(record))
        buffer_format(out, "Deep:    %s\n", one_line(deep_summary(record)));
    if (refused_hosts(record))
        buffer_format(out, "Refused: %s (--allow-host HOST allows one)\n",
                      one_line(refused_hosts(record)));
    if (cJSON_IsFalse(json_get(sandbox, "isolated")))
        buffer_add_text(out, "Sandbox: NONE; the local backend ran this without isolation\n");
    if (json_true(record, "applied"))
        buffer_format(out, "Applied: %zu file%s written\n", changed.count, plural(changed.count));
}

void format_text(const cJSON *record, bool colour, struct buffer *out)
{
    const char *verdict = field(record, "verdict");
    buffer_format(out, "%s: %s\n", paint(colour, verdict, verdict),
                  text_printable_line(text_split(json_text(record, "summary", ""), '\n').items[0]));
    const char *rest_of_cause = strchr(json_text(record, "cause", ""), '\n');
    if (rest_of_cause)
        add_detail(rest_of_cause + 1, out);
    size_t count = 0;
    json_each(finding, json_get(record, "findings"))
        if (count++ < MOST_FINDINGS)
            add_finding(finding, colour, out);
    if (count > MOST_FINDINGS)
        buffer_format(out, "\n  and %zu more; --json lists them all\n", count - MOST_FINDINGS);
    add_footer(record, out);
}
