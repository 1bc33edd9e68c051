/* A proof's record, for a person at a terminal. */
#include "front/prove/prove.h"

#include <string.h>

#define MOST_FINDINGS 20
#define MOST_OUTPUT_LINES 16
#define WIDEST_LINE 240

static const char *field(const cJSON *object, const char *key)
{
    return text_printable_line(json_text(object, key, ""));
}

static void add_block(const char *margin, const char *text, size_t most, struct buffer *out)
{
    struct strings lines = text_split(text_printable(text), '\n');
    for (size_t i = 0; *text && i < lines.count && i < most; i++)
        buffer_format(out, "    %s %s\n", margin,
                      most == SIZE_MAX ? lines.items[i]
                                       : text_shorten(lines.items[i], WIDEST_LINE));
}

static const char *advice(const char *answer)
{
    if (text_equal(answer, "follows"))
        return "the expectation follows from the intent";
    return text_equal(answer, "open") ? "the intent leaves this open"
                                      : "the expectation contradicts the intent";
}

static void add_finding(const cJSON *finding, struct buffer *out)
{
    int line = json_int(finding, "line", 0);
    const char *source = json_text(finding, "source", "");
    buffer_format(out, "\n  %s  %s%s\n    %s\n", field(finding, "code"), field(finding, "path"),
                  line ? text_format(":%d", line) : "", field(finding, "message"));
    add_block(">", source, SIZE_MAX, out);
    add_block("|", json_text(finding, "detail", ""), *source ? MOST_OUTPUT_LINES : 3, out);
    const cJSON *audit = json_get(finding, "audit");
    if (audit)
        buffer_format(out, "    The model's advice: %s: %s\n", advice(field(audit, "answer")),
                      field(audit, "reason"));
    struct strings more = json_strings(finding, "more_tests");
    if (more.count)
        buffer_format(out, "    also: %s\n",
                      text_shorten(text_printable_line(strings_join(&more, ", ")), WIDEST_LINE));
}

static void add_lines(const char *label, const cJSON *coverage, const char *key, struct buffer *out)
{
    json_each(file, coverage) {
        struct strings ranges = {0};
        for (const cJSON *line = json_first(json_get(file, key)); line; line = line->next) {
            int first = line->valueint;
            while (line->next && line->next->valueint == line->valueint + 1)
                line = line->next;
            strings_add(&ranges, first == line->valueint
                                     ? text_format("%d", first)
                                     : text_format("%d-%d", first, line->valueint));
        }
        if (ranges.count)
            buffer_format(out, "%-11s%s: %s\n", label, text_printable_line(file->string),
                          text_shorten(strings_join(&ranges, ", "), WIDEST_LINE));
    }
}

static void add_footer(const cJSON *record, struct buffer *out)
{
    const cJSON *tests = json_get(record, "tests"), *model = json_get(record, "model");
    const cJSON *first = json_first(json_get(record, "findings"));
    struct strings notes = json_strings(record, "notes");
    if (json_get(first, "source"))
        buffer_add_text(out, "The expectation is the proposer's: check it before you change the "
                             "code.\n");
    if (json_get(first, "reproduce"))
        buffer_format(out, "Reproduce: %s\n", field(first, "reproduce"));
    if (json_first(json_get(record, "proposals")))
        buffer_format(out, "Tests:     %d passed, %d failed, %d skipped, %d broken\n",
                      json_int(tests, "passed", 0), json_int(tests, "failed", 0),
                      json_int(tests, "skipped", 0), json_int(tests, "broken", 0));
    add_lines("Reached:", json_get(record, "coverage"), "covered", out);
    add_lines("Missed:", json_get(record, "coverage"), "missed", out);
    int requests = json_int(model, "requests", 0);
    if (requests)
        buffer_format(out, "Model:     %s (%s), %d request%s, %d tokens in and %d out\n",
                      field(model, "name"), field(model, "provider"), requests,
                      plural((size_t)requests), json_int(model, "input_tokens", 0),
                      json_int(model, "output_tokens", 0));
    int cached = json_int(model, "cached_replies", 0);
    if (cached)
        buffer_format(out, "Cached:    %d %s of %s; --cold asks again\n", cached,
                      cached == 1 ? "reply" : "replies", field(model, "name"));
    if (json_get(record, "kept"))
        buffer_format(out, "Saved in:  %s\n", field(record, "kept"));
    strings_each(note, &notes)
        buffer_format(out, "Note:      %s\n", text_printable_line(note));
    if (cJSON_IsFalse(json_get(json_get(record, "sandbox"), "isolated")))
        buffer_add_text(out, "Sandbox:   NONE; the local backend ran this without isolation\n");
}

static void add_request(const cJSON *request, struct buffer *out)
{
    buffer_format(out, "\nPOST %s\n", field(request, "url"));
    json_each(member, json_get(request, "body")) {
        if (cJSON_IsArray(member)) {
            json_each(message, member) {
                buffer_format(out, "%s:\n", field(message, "role"));
                add_block("|", json_text(message, "content", ""), SIZE_MAX, out);
            }
        } else if (text_equal(member->string, "system")) {
            buffer_add_text(out, "system:\n");
            add_block("|", member->valuestring, SIZE_MAX, out);
        } else {
            buffer_format(out, "%s: %s\n", member->string, text_printable_line(json_print(member)));
        }
    }
}

void format_proof(const cJSON *record, bool colour, struct buffer *out)
{
    static const char *const colours[] = {"\033[1;32m", "\033[1;31m", "\033[1;33m"};
    buffer_format(out, "%s%s%s: %s\n", colour ? colours[proof_exit_status(record)] : "",
                  field(record, "verdict"), colour ? "\033[0m" : "", field(record, "summary"));
    const cJSON *findings = json_get(record, "findings");
    const char *rest_of_cause = strchr(json_text(record, "cause", ""), '\n');
    if (rest_of_cause && !json_first(findings))
        add_block("|", rest_of_cause + 1, MOST_OUTPUT_LINES, out);
    if (json_get(record, "request"))
        add_request(json_get(record, "request"), out);
    size_t count = 0;
    json_each(finding, findings)
        if (count++ < MOST_FINDINGS)
            add_finding(finding, out);
    if (count > MOST_FINDINGS)
        buffer_format(out, "\n  and %zu more; --json lists them all\n", count - MOST_FINDINGS);
    if (json_get(record, "characterized") && !json_get(record, "kept"))
        json_each(proposal, json_get(record, "proposals")) {
            buffer_format(out, "\n  %s (--keep-tests DIR saves it)\n", field(proposal, "path"));
            add_block(">", text_trim(json_text(proposal, "text", "")), SIZE_MAX, out);
        }
    struct buffer footer = {0};
    add_footer(record, &footer);
    if (footer.length)
        buffer_format(out, "\n%s", footer.data);
}
