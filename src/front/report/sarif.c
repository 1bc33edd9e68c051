/* SARIF 2.1.0, for code scanning. */
#include "common/version.h"
#include "front/gate/verdict.h"
#include "front/report/formats.h"

#include <ctype.h>
#include <string.h>

static const char *as_uri(const char *path)
{
    struct buffer uri = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return buffer_text(&uri);
}

/* Viewers read brackets as a link, and braces as a placeholder. */
static void set_message(cJSON *holder, const char *text)
{
    static const char *const escapes[][2] = {
        {"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}};
    text = text_printable(text);
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        text = text_substitute(text, escapes[i][0], escapes[i][1]);
    json_set_text(json_object_at(holder, "message"), "text", text);
}

static void add_result(cJSON *run, const cJSON *record, const cJSON *finding)
{
    cJSON *result = json_push_object(json_array_at(run, "results"));
    json_set_text(result, "ruleId", json_text(finding, "code", ""));
    json_set_text(result, "level", by_severity(finding, "error", "warning", "note"));
    set_message(result, finding_explanation(finding));
    const char *path = finding_file(record, finding);
    if (!path)
        return;
    cJSON *location = json_push_object(json_array_at(result, "locations"));
    location = json_object_at(location, "physicalLocation");
    json_set_text(json_object_at(location, "artifactLocation"), "uri", as_uri(path));
    json_set_number(json_object_at(location, "region"), "startLine", json_int(finding, "line", 1));
}

void format_sarif(const cJSON *record, struct buffer *out)
{
    cJSON *log = cJSON_CreateObject();
    json_set_text(log, "version", "2.1.0");
    cJSON *run = json_push_object(json_array_at(log, "runs"));
    cJSON *driver = json_object_at(json_object_at(run, "tool"), "driver");
    json_set_text(driver, "name", "testcell");
    json_set_text(driver, "version", TESTCELL_VERSION);
    for (const struct finding_code *code = finding_codes; code->name; code++) {
        cJSON *rule = json_push_object(json_array_at(driver, "rules"));
        json_set_text(rule, "id", code->name);
        json_set_text(json_object_at(rule, "shortDescription"), "text", code->meaning);
    }
    const char *cause = json_text(record, "cause", NULL);
    cJSON *invocation = json_push_object(json_array_at(run, "invocations"));
    json_set_bool(invocation, "executionSuccessful", !cause);
    if (cause) {
        cJSON *notice = json_push_object(json_array_at(invocation, "toolExecutionNotifications"));
        json_set_text(notice, "level", "error");
        set_message(notice, cause);
    }
    json_array_at(run, "results");
    json_each(finding, json_get(record, "findings"))
        add_result(run, record, finding);
    json_set_text(json_object_at(run, "properties"), "verdict", json_text(record, "verdict", ""));
    json_set(json_get(run, "properties"), "steps", json_copy(json_get(record, "steps")));
    buffer_format(out, "%s\n", json_print(log));
}
