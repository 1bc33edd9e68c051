/* Findings as annotations on a change: GitHub's workflow commands, and GitLab's code quality
 * report. */
#include "common/digest.h"
#include "front/report/formats.h"

#include <string.h>

static const char *command_data(const char *text)
{
    return text_substitute(text_substitute(text_printable(text), "%", "%25"), "\n", "%0A");
}

static const char *command_property(const char *text)
{
    return text_substitute(text_substitute(command_data(text), ":", "%3A"), ",", "%2C");
}

void format_github(const cJSON *record, struct buffer *out)
{
    if (json_text(record, "cause", NULL))
        buffer_format(out, "::error title=testcell stopped::%s\n",
                      command_data(json_text(record, "cause", "")));
    json_each(finding, json_get(record, "findings")) {
        const char *path = json_text(finding, "path", NULL);
        buffer_format(out, "::%s title=testcell %s",
                      by_severity(finding, "error", "warning", "notice"),
                      command_property(json_text(finding, "code", "")));
        if (path)
            buffer_format(out, ",file=%s,line=%d", command_property(path),
                          json_int(finding, "line", 1));
        buffer_format(out, "::%s\n", command_data(finding_explanation(finding)));
    }
    struct strings steps = step_lines(record);
    if (steps.count)
        buffer_format(out, "::notice title=testcell steps::%s\n",
                      command_data(strings_join(&steps, "\n")));
}

void format_gitlab(const cJSON *record, struct buffer *out)
{
    cJSON *issues = cJSON_CreateArray();
    json_each(finding, json_get(record, "findings")) {
        const char *identity = json_print(finding), *path = finding_file(record, finding);
        cJSON *issue = json_push_object(issues), *location = json_object_at(issue, "location");
        json_set_text(issue, "check_name", json_text(finding, "code", ""));
        json_set_text(issue, "description", text_printable_line(json_text(finding, "message", "")));
        json_set_text(issue, "severity", by_severity(finding, "blocker", "major", "info"));
        json_set_text(issue, "fingerprint", digest_of(identity, strlen(identity)));
        json_set_text(location, "path", path ? path : ".");
        json_set_number(json_object_at(location, "lines"), "begin", json_int(finding, "line", 1));
    }
    buffer_format(out, "%s\n", json_print(issues));
}
