/* A second opinion on the tests that failed. It changes neither a finding nor the verdict. */
#include "front/progress/progress.h"
#include "front/prove/proof.h"

#include <stdlib.h>
#include <string.h>

#define MOST_AUDITED 20
#define LONGEST_SOURCE (4 * KIB)
#define LONGEST_REASON 400
#define MARKUP "#*`-: \t"

struct opinion {
    size_t number;
    const char *answer, *reason;
};

/* Reads "TEST 1: follows: REASON", in whatever emphasis. */
static bool read_opinion(const char *line, struct opinion *opinion)
{
    static const char *const answers[] = {"follows", "contradicts", "open"};
    line += strspn(line, MARKUP);
    if (strncasecmp(line, "TEST ", strlen("TEST ")) != 0)
        return false;
    char *rest = NULL;
    opinion->number = strtoul(line + strlen("TEST "), &rest, 10);
    rest += strspn(rest, MARKUP);
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        size_t length = strlen(answers[i]);
        if (strncasecmp(rest, answers[i], length) != 0 || !strchr(MARKUP ".,\r", rest[length]))
            continue;
        opinion->answer = answers[i];
        rest += length + strspn(rest + length, MARKUP ".,");
        opinion->reason = text_shorten(text_trim(rest), LONGEST_REASON);
        return true;
    }
    return false;
}

static bool holds_opinion(const char *reply)
{
    struct strings lines = text_split(reply, '\n');
    strings_each(line, &lines)
        if (read_opinion(line, &(struct opinion){0}))
            return true;
    return false;
}

static void add_note(cJSON *record, const char *note)
{
    json_push(json_array_at(record, "notes"), cJSON_CreateString(note));
}

static void add_opinions(const char *reply, cJSON **findings, size_t count)
{
    struct strings lines = text_split(reply, '\n');
    strings_each(line, &lines) {
        struct opinion opinion;
        if (!read_opinion(line, &opinion) || opinion.number < 1 || opinion.number > count)
            continue;
        cJSON *audit = json_object_at(findings[opinion.number - 1], "audit");
        json_set_text(audit, "answer", opinion.answer);
        json_set_text(audit, "reason", opinion.reason);
    }
}

void audit_findings(struct proof *proof, cJSON *record)
{
    cJSON *findings[MOST_AUDITED];
    size_t count = 0, unanswered = 0;
    struct buffer question = {0}, gist = {0};
    buffer_add_text(&question, prompt_part(proof, "intent", proof->intent));
    buffer_add_text(&gist, question.data);
    json_each(finding, json_get(record, "findings")) {
        if (!json_get(finding, "source") || count == MOST_AUDITED)
            continue;
        findings[count++] = finding;
        const char *source = text_shorten(json_text(finding, "source", ""), LONGEST_SOURCE);
        const char *test = text_format("TEST %zu\n%s", count, prompt_part(proof, "test", source));
        buffer_format(&question, "%s%s", test,
                      prompt_part(proof, "failure", json_text(finding, "detail", "")));
        buffer_format(&gist, "%s%s\n", test, json_text(finding, "test", ""));
    }
    /* A test's source may leave its expected values to the rest of its file. */
    json_each(proposal, json_get(record, "proposals"))
        buffer_add_text(&gist, json_text(proposal, "text", ""));
    const char *reply = NULL;
    struct error why;
    progress("asking %s for an audit", proof->model.request.model);
    bool answered = model_consult(&proof->model, prompt_text("audit"), question.data, gist.data,
                                  holds_opinion, &reply, &why);
    proof_record_model(record, &proof->model);
    if (!answered) {
        add_note(record, text_format("no audit was made: %s", why.message));
        return;
    }
    add_opinions(reply, findings, count);
    json_each(finding, json_get(record, "findings"))
        unanswered += json_get(finding, "source") && !json_get(finding, "audit");
    if (unanswered)
        add_note(record, text_format("the audit says nothing of %zu failing test%s", unanswered,
                                     plural(unanswered)));
}
