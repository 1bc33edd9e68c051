/* One self-contained page, with no script. */
#include "front/report/html.h"

#include "common/embedded.h"
#include "common/units.h"

#include <string.h>

#define MOST_UNCHANGED_TESTS 5000

static void html_add_finding(const cJSON *finding, struct buffer *out)
{
    const char *severity = by_severity(finding, "reject", "review", "note");
    buffer_format(out,
                  "<div class=\"finding %s\"><p><b>%s</b> <code>%s</code> <span class=\"place\">%s"
                  "</span></p><p>%s</p>",
                  severity, severity, markup_field(finding, "code"),
                  markup_text(finding_place(finding)), markup_field(finding, "message"));
    if (json_get(finding, "detail"))
        buffer_format(out, "<pre>%s</pre>", markup_field(finding, "detail"));
    if (json_get(finding, "output"))
        buffer_format(out, "<p class=\"place\">Its output ends:</p><pre>%s</pre>",
                      markup_field(finding, "output"));
    if (json_get(finding, "rerun"))
        buffer_format(out, "<p>Rerun: <code>%s</code></p>", markup_field(finding, "rerun"));
    if (json_get(finding, "hint"))
        buffer_format(out, "<p class=\"place\">%s</p>", markup_field(finding, "hint"));
    buffer_add_text(out, "</div>\n");
}

static void add_counts(const char *label, const cJSON *counts, struct buffer *out)
{
    buffer_format(out, "<tr><th>%s</th><td>%d</td><td>%d</td><td>%d</td></tr>\n", label,
                  json_int(counts, "passed", 0), json_int(counts, "failed", 0),
                  json_int(counts, "skipped", 0));
}

/* The rows of the tests that deserve a look, or of the others. */
static size_t add_results(const cJSON *record, bool notable, struct buffer *out)
{
    size_t count = 0;
    buffer_add_text(
        out, "<table class=\"results\"><tr><th>Test</th><th>Before</th><th>After</th></tr>\n");
    json_each(result, json_get(record, "results")) {
        const char *before = markup_field(result, "before"), *after = markup_field(result, "after");
        if (notable != (!text_equal(before, after) || text_equal(after, "failed")) ||
            count++ >= MOST_UNCHANGED_TESTS)
            continue;
        buffer_format(out,
                      "<tr><td><code>%s</code></td><td data-status=\"%s\">%s</td>"
                      "<td data-status=\"%s\">%s</td></tr>\n",
                      markup_field(result, "id"), before, before, after, after);
    }
    if (count > MOST_UNCHANGED_TESTS)
        buffer_format(out, "<tr><td colspan=\"3\">and %zu more</td></tr>",
                      count - MOST_UNCHANGED_TESTS);
    buffer_add_text(out, "</table>\n");
    return count;
}

static void add_tests(const cJSON *record, struct buffer *out)
{
    if (!json_first(json_get(record, "suites")))
        return;
    buffer_add_text(out, "<h2>Tests</h2>\n");
    json_each(suite, json_get(record, "suites"))
        buffer_format(out, "<p><code>%s</code> in <code>%s</code>, with <code>%s</code>%s</p>\n",
                      markup_field(suite, "command"), markup_field(suite, "directory"),
                      markup_field(suite, "executable"),
                      json_true(suite, "ran") ? "" : " (not run)");
    if (whole_time(record))
        buffer_format(out, "<p>It took %s.</p>\n", whole_time(record));
    struct strings steps = step_lines(record);
    if (steps.count)
        buffer_format(out, "<pre>%s</pre>\n", markup_text(strings_join(&steps, "\n")));
    buffer_add_text(out,
                    "<table><tr><th></th><th>Passed</th><th>Failed</th><th>Skipped</th></tr>\n");
    add_counts("Before", json_get(record, "base_tests"), out);
    add_counts("After", json_get(record, "tests"), out);
    buffer_add_text(out, "</table>\n");
    struct buffer notable = {0}, others = {0};
    if (add_results(record, true, &notable))
        buffer_add_text(out, notable.data);
    size_t count = add_results(record, false, &others);
    if (count)
        buffer_format(out,
                      "<details><summary>%zu test%s with the same result</summary>%s</details>\n",
                      count, plural(count), others.data);
}

static const char *limit_text(const cJSON *limit)
{
    uint64_t value =
        limit->valuedouble > 0 && limit->valuedouble < 0x1p63 ? (uint64_t)limit->valuedouble : 0;
    if (text_is(limit->string, "cpus", "pids"))
        return text_format("%ju", (uintmax_t)value);
    return text_equal(limit->string, "timeout") ? format_duration(value) : format_size(value);
}

static void add_sandbox(const cJSON *sandbox, struct buffer *out)
{
    if (!json_first(sandbox))
        return;
    buffer_format(out,
                  "<h2>Sandbox</h2>\n<p>Backend <code>%s</code>, policy <code>%s</code>, network "
                  "<code>%s</code>.%s</p>\n",
                  markup_field(sandbox, "backend"), markup_field(sandbox, "policy"),
                  markup_field(sandbox, "network"),
                  json_true(sandbox, "isolated") ? "" : " <b>The tests ran without isolation.</b>");
    buffer_add_text(out, "<table><tr><th>Limit</th><th>Value</th><th>Enforced by</th></tr>\n");
    json_each(limit, json_get(sandbox, "limits"))
        if (limit->string)
            buffer_format(out, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n",
                          markup_text(limit->string), limit_text(limit),
                          markup_field(json_get(sandbox, "enforcement"), limit->string));
    buffer_add_text(out, "</table>\n");
}

void format_html(const cJSON *record, struct buffer *out)
{
    const char *verdict = markup_field(record, "verdict");
    buffer_format(out,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>testcell: %s</title>\n<style>\n%s</style></head><body>\n"
                  "<header data-verdict=\"%s\"><h1>%s</h1><p>%s%s</p></header>\n",
                  verdict, embedded_find("src/front/report/page.css")->content, verdict, verdict,
                  markup_field(record, "summary"),
                  json_true(record, "applied") ? " (applied)" : "");
    if (strchr(json_text(record, "cause", ""), '\n'))
        buffer_format(out, "<pre>%s</pre>\n", markup_field(record, "cause"));
    if (json_first(json_get(record, "findings")))
        buffer_add_text(out, "<h2>Findings</h2>\n");
    json_each(finding, json_get(record, "findings"))
        html_add_finding(finding, out);
    html_add_diff(record, out);
    add_tests(record, out);
    if (deep_summary(record))
        buffer_format(out, "<p>Deep checks: %s</p>\n", markup_text(deep_summary(record)));
    add_sandbox(json_get(record, "sandbox"), out);
    if (refused_hosts(record))
        buffer_format(out, "<p>Refused hosts: %s</p>\n", markup_text(refused_hosts(record)));
    buffer_add_text(out, "</body></html>\n");
}
