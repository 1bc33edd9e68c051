#include "front/report/formats.h"

#include <string.h>

#define LONGEST_COMMAND 160

const char *markup_text(const char *text)
{
    static const char *const escapes[][2] = {
        {"&", "&amp;"},
        {"<", "&lt;"},
        {">", "&gt;"},
        {"\"", "&quot;"},
        {"'", "&#39;"},
        {"\n", "&#10;"},
        {"\t", "&#9;"},
        {"\xEF\xBF\xBE", "\\ufffe"},
        {"\xEF\xBF\xBF", "\\uffff"},
    };
    text = text_printable(text);
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (strstr(text, escapes[i][0]))
            text = text_substitute(text, escapes[i][0], escapes[i][1]);
    return text;
}

const char *finding_explanation(const cJSON *finding)
{
    static const char *const keys[][2] = {
        {"message", ""},      {"detail", ""}, {"output", "Its output ends:\n"},
        {"rerun", "Rerun: "}, {"hint", ""},
    };
    struct strings parts = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_text(finding, keys[i][0], NULL))
            strings_add(&parts,
                        text_format("%s%s", keys[i][1], json_text(finding, keys[i][0], "")));
    return strings_join(&parts, "\n");
}

struct strings excerpt_lines(const char *text, size_t most)
{
    struct strings all = *text ? text_split(text, '\n') : (struct strings){0}, kept = {0};
    while (all.count && !*all.items[all.count - 1])
        all.count--;
    if (all.count <= most || most < 3)
        return (struct strings){all.items, all.count < most ? all.count : most};
    size_t head = most / 2, tail = most - head - 1;
    strings_extend(&kept, &(struct strings){all.items, head});
    strings_add(&kept, text_format("[%zu more lines]", all.count - head - tail));
    strings_extend(&kept, &(struct strings){all.items + all.count - tail, tail});
    return kept;
}

const char *finding_place(const cJSON *finding)
{
    const char *path = json_text(finding, "path", "");
    int line = json_int(finding, "line", 0);
    return *path && line ? text_format("%s:%d", path, line) : path;
}

const char *by_severity(const cJSON *finding, const char *reject, const char *review,
                        const char *note)
{
    const char *severity = json_text(finding, "severity", "");
    if (text_equal(severity, "note"))
        return note;
    return text_equal(severity, "review") ? review : reject;
}

const char *finding_file(const cJSON *record, const cJSON *finding)
{
    return json_text(finding, "path",
                     cJSON_GetStringValue(json_first(json_get(record, "changed"))));
}

struct strings step_lines(const cJSON *record)
{
    struct strings lines = {0};
    json_each(step, json_get(record, "steps")) {
        const char *before = json_text(step, "before", ""), *after = json_text(step, "after", "");
        const char *directory = json_text(step, "directory", ".");
        bool failed_before = text_equal(before, "failed");
        strings_add(&lines,
                    text_printable_line(text_format(
                        "%-7s %5.1f s  %s%s%s", after, json_number(step, "wall_ms", 0) / 1000,
                        text_shorten(json_text(step, "command", ""), LONGEST_COMMAND),
                        text_equal(directory, ".") ? "" : text_format(" (in %s)", directory),
                        failed_before ? " (fails without the patch)" : "")));
    }
    return lines;
}

const char *whole_time(const cJSON *record)
{
    double ms = json_number(json_get(record, "time"), "wall_ms", -1);
    return ms < 0 ? NULL : text_format("%.1f s in all", ms / 1000);
}

const char *deep_summary(const cJSON *record)
{
    return json_text(json_get(record, "deep"), "summary", NULL);
}

const char *refused_hosts(const cJSON *record)
{
    struct strings hosts = {0};
    json_each(entry, json_get(json_get(record, "sandbox"), "refused_hosts"))
        strings_add(&hosts, json_text(entry, "host", ""));
    return hosts.count ? strings_join(&hosts, ", ") : NULL;
}
