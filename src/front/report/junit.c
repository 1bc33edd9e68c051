/* JUnit XML, for a CI system's test view. It has a failure exactly when the verdict is no MERGE. */
#include "front/report/formats.h"

struct junit_suite {
    struct buffer cases;
    size_t tests, failures, errors, skipped;
};

/* `outcome` is the child element, or NULL for a pass. */
static void add_case(struct junit_suite *suite, const char *class, const char *name,
                     const char *outcome, const char *text)
{
    suite->tests++;
    suite->failures += text_equal(outcome, "failure");
    suite->errors += text_equal(outcome, "error");
    suite->skipped += text_equal(outcome, "skipped");
    buffer_format(&suite->cases, "    <testcase classname=\"%s\" name=\"%s\">", markup_text(class),
                  markup_text(name));
    if (text_equal(outcome, "system-out"))
        buffer_format(&suite->cases, "<system-out>%s</system-out>", markup_text(text));
    else if (outcome)
        buffer_format(&suite->cases, "<%s message=\"%s\">%s</%s>", outcome,
                      markup_text(text_split(text, '\n').items[0]), markup_text(text), outcome);
    buffer_add_text(&suite->cases, "</testcase>\n");
}

static void add_suite(const char *name, struct junit_suite *suite, struct buffer *out)
{
    buffer_format(out,
                  "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                  "skipped=\"%zu\">\n%s  </testsuite>\n",
                  name, suite->tests, suite->failures, suite->errors, suite->skipped,
                  buffer_text(&suite->cases));
}

void format_junit(const cJSON *record, struct buffer *out)
{
    struct junit_suite gate = {0}, tests = {0};
    const char *verdict = json_text(record, "verdict", ""),
               *cause = json_text(record, "cause", NULL);
    bool passed = text_is(verdict, "MERGE", "PASS");
    const char *failure = cause ? "error" : "failure";
    add_case(&gate, "testcell", "verdict", passed ? NULL : failure,
             text_format("%s: %s", verdict, cause ? cause : json_text(record, "summary", "")));
    json_each(finding, json_get(record, "findings"))
        add_case(&gate, text_format("testcell.%s", json_text(finding, "code", "")),
                 json_text(finding, "message", ""),
                 by_severity(finding, "failure", "failure", "system-out"),
                 finding_explanation(finding));
    struct strings steps = step_lines(record);
    if (steps.count)
        add_case(&gate, "testcell", "steps", "system-out", strings_join(&steps, "\n"));
    json_each(result, json_get(record, "results")) {
        const char *after = json_text(result, "after", ""), *outcome = "skipped";
        if (text_equal(after, "passed"))
            outcome = NULL;
        else if (text_equal(after, "failed") && !passed)
            outcome = "failure";
        add_case(&tests, json_text(result, "file", "tests"), json_text(result, "id", ""), outcome,
                 json_text(result, "message", after));
    }
    buffer_add_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    add_suite("testcell", &gate, out);
    if (tests.tests)
        add_suite("tests with the patch", &tests, out);
    buffer_add_text(out, "</testsuites>\n");
}
