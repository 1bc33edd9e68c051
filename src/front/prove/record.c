/* The record of a proof. policy/schemas/proof.json describes it. */
#include "front/prove/proof.h"
#include "front/prove/prove.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SOURCE_LINES 40

static const struct {
    const char *code, *meaning;
} sortings[] = {
    [SORTED_REGRESSION] = {"regression", "passes without the change, and fails with it"},
    [SORTED_GAP] = {"gap", "fails in code that the change brings"},
    [SORTED_ALREADY_BROKEN] = {"already-broken", "fails, but not because of the change"},
    [SORTED_FLAKY] = {"flaky", "passes in some runs and fails in others"},
    [SORTED_BROKEN_TEST] = {"broken-test", "is itself at fault, and shows nothing"},
};

/* From the test's first line to where the indentation comes back. */
static const char *source_of(const struct proposal *proposal, const struct run_test *test)
{
    struct strings lines = text_split(proposal->text, '\n'), shown = {0};
    bool located = test->line > 0 && (size_t)test->line <= lines.count &&
                   text_equal(test->file, proposal->path);
    size_t first = located ? (size_t)test->line - 1 : 0, depth = strspn(lines.items[first], " \t");
    bool decorating = false;
    for (size_t i = first; i < lines.count && shown.count < MOST_SOURCE_LINES; i++) {
        const char *line = lines.items[i], *start = line + strspn(line, " \t");
        bool outer = located && *start && (size_t)(start - line) <= depth && !strchr(")]}", *start);
        if (outer && i > first && !decorating)
            break;
        decorating = outer ? *start == '@' : decorating;
        strings_add(&shown, line + (strspn(line, " \t") >= depth && located ? depth : 0));
    }
    return text_trim(strings_join(&shown, "\n"));
}

static const char *reproduction(const struct proof *proof)
{
    const struct prove_request *request = proof->request;
    const char *directory = proof->kept ?: request->proposals;
    const char *options[][2] = {{"--repo", proof->gate.sandbox.workspace},
                                {"--against", proof->against},
                                {"--test", request->test_command},
                                {"--proposals", directory}};
    struct buffer command = {0};
    buffer_add_text(&command, "testcell prove");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i][1])
            buffer_format(&command, " %s %s", options[i][0], text_shell_word(options[i][1]));
    return directory ? command.data : NULL;
}

static void add_finding(cJSON *findings, const struct proof *proof, const struct proposal *proposal,
                        const struct failure *failure)
{
    const struct run_test *test = &failure->test;
    const char *path = proposal->path ?: proposal->name, *code = sortings[failure->sorting].code;
    int line = text_equal(test->file, path) ? test->line : 0;
    /* The cases of one test are one finding. */
    json_each(known, line ? findings : NULL)
        if (json_int(known, "line", 0) == line && text_equal(json_text(known, "path", ""), path) &&
            text_equal(json_text(known, "code", ""), code)) {
            json_push(json_array_at(known, "more_tests"), cJSON_CreateString(test->id));
            return;
        }
    cJSON *entry = json_push_object(findings);
    json_set_text(entry, "code", code);
    json_set_text(entry, "severity", failure_counts(failure) ? "reject" : "note");
    json_set_text(entry, "message",
                  text_format("%s %s", test->id, sortings[failure->sorting].meaning));
    json_set_text(entry, "path", path);
    if (line)
        json_set_number(entry, "line", line);
    json_set_text(entry, "test", test->id);
    json_set_text(entry, "detail", test->message);
    if (!failure_counts(failure))
        return;
    json_set_text(entry, "source", source_of(proposal, test));
    json_set_text(entry, "reproduce", reproduction(proof));
}

static void set_counts(cJSON *record, size_t passed, size_t failed, size_t skipped, size_t broken)
{
    cJSON *tests = json_object_at(record, "tests");
    json_set_number(tests, "ran", (double)(passed + failed));
    json_set_number(tests, "passed", (double)passed);
    json_set_number(tests, "failed", (double)failed);
    json_set_number(tests, "skipped", (double)skipped);
    json_set_number(tests, "broken", (double)broken);
}

static void add_proposals(cJSON *record, const struct proof *proof)
{
    struct proposals live = {0};
    size_t passed = 0, skipped = 0, failed = 0, broken = proof_count(proof, SORTED_BROKEN_TEST);
    for (size_t i = 0; i < proof->proposals.count; i++) {
        struct proposal *proposal = proof->proposals.items[i];
        if (proposal->superseded)
            continue;
        cJSON *entry = json_push_object(json_get(record, "proposals"));
        json_set_text(entry, "name", proposal->name);
        json_set_text(entry, "path", proposal->path);
        json_set_text(entry, "text", proposal->text);
        passed += proposal->passed;
        skipped += proposal->skipped;
        failed += proposal->failures.count;
        list_push(&live, proposal);
    }
    set_counts(record, passed, failed - broken, skipped, broken);
    for (enum sorting sorting = SORTED_REGRESSION; sorting <= SORTED_BROKEN_TEST; sorting++)
        for (size_t i = 0; i < live.count; i++)
            for (size_t j = 0; j < live.items[i]->failures.count; j++)
                if (live.items[i]->failures.items[j].sorting == sorting)
                    add_finding(json_get(record, "findings"), proof, live.items[i],
                                &live.items[i]->failures.items[j]);
}

static int compare_lines(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* The changed lines of each file, or all its lines when it is characterized. */
static void add_coverage(cJSON *record, const struct proof *proof, const cJSON *states)
{
    struct number_list lines = {0};
    json_each(state, proof->request->characterize ? states : NULL)
        list_push(&lines, (int)strtol(state->string, NULL, 10));
    list_each(file, &proof->gate.source.files)
        if (text_equal(file->path, states->string))
            list_each(unit, &file->units)
                list_each(line, &unit->lines)
                    list_push(&lines, *line);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof(int), compare_lines);
    cJSON *entry = json_object_at(json_get(record, "coverage"), states->string);
    cJSON *covered = json_array_at(entry, "covered"), *missed = json_array_at(entry, "missed");
    for (size_t i = 0; i < lines.count; i++) {
        const cJSON *state = json_get(states, text_format("%d", lines.items[i]));
        if (state && (i == 0 || lines.items[i] != lines.items[i - 1]))
            json_push(cJSON_IsTrue(state) ? covered : missed, cJSON_CreateNumber(lines.items[i]));
    }
}

static const char *describe_holding(const cJSON *record, const struct proof *proof)
{
    int covered = 0, missed = 0, ran = json_int(json_get(record, "tests"), "ran", 0);
    json_each(file, json_get(record, "coverage")) {
        covered += cJSON_GetArraySize(json_get(file, "covered"));
        missed += cJSON_GetArraySize(json_get(file, "missed"));
    }
    bool recording = proof->request->characterize;
    const char *what =
        recording ? text_format("kept %d stable test%s of %s", ran, plural((size_t)ran),
                                proof->targets.items[0])
                  : text_format("%d proposed test%s ran and found nothing against the change", ran,
                                plural((size_t)ran));
    if (covered + missed == 0)
        return what;
    return text_format("%s, reaching %d of %d %sline%s", what, covered, covered + missed,
                       recording ? "" : "changed ", plural((size_t)covered + (size_t)missed));
}

static const char *explain_nothing_ran(const cJSON *record)
{
    const cJSON *finding = json_first(json_get(record, "findings"));
    if (finding)
        return text_format("no proposed test could run: %s\n%s", json_text(finding, "message", ""),
                           json_text(finding, "detail", ""));
    return json_first(json_get(record, "proposals"))
               ? "no proposed test ran: they were all skipped"
               : text_format("no test was proposed; prove runs %s test files", proved_languages());
}

static void conclude(cJSON *record, const char *verdict, const char *summary)
{
    json_set_text(record, "verdict", verdict);
    json_set_text(record, "summary", text_split(summary, '\n').items[0]);
    json_set_text(record, "cause", text_equal(verdict, "STOPPED") ? summary : NULL);
}

cJSON *proof_stopped(const char *cause)
{
    cJSON *record = cJSON_CreateObject();
    json_set_number(record, "schema", PROOF_SCHEMA);
    conclude(record, "STOPPED", cause);
    json_array_at(record, "findings");
    json_array_at(record, "changed");
    json_array_at(record, "proposals");
    json_array_at(record, "notes");
    json_object_at(record, "coverage");
    json_object_at(record, "sandbox");
    set_counts(record, 0, 0, 0, 0);
    return record;
}

void proof_record_model(cJSON *record, const struct model *model)
{
    cJSON *entry = json_object_at(record, "model");
    json_set_text(entry, "provider", model->request.provider);
    json_set_text(entry, "name", model->request.model);
    json_set_number(entry, "requests", (double)model->requests);
    json_set_number(entry, "input_tokens", (double)model->input_tokens);
    json_set_number(entry, "output_tokens", (double)model->output_tokens);
    if (model->cached)
        json_set_number(entry, "cached_replies", (double)model->cached);
}

static void redact(const struct sandbox *sandbox, cJSON *value)
{
    if (cJSON_IsString(value) && text_is(value->string, "summary", "cause", "detail", "message"))
        value->valuestring = (char *)network_redact(sandbox, value->valuestring);
    json_each(child, value)
        redact(sandbox, child);
}

cJSON *proof_record(const struct proof *proof, const char *cause)
{
    const struct gate *gate = &proof->gate;
    cJSON *record = proof_stopped(cause ?: "");
    for (size_t i = 0; i < gate->subject.changes.count; i++)
        json_push(json_get(record, "changed"),
                  cJSON_CreateString(gate->subject.changes.items[i].path));
    json_set_text(record, "against", proof->against);
    json_set_text(record, "intent", proof->intent);
    json_set_text(record, "characterized", proof->request->characterize);
    json_set_text(record, "kept", proof->kept);
    json_set_strings(record, "notes", &proof->notes);
    json_set(record, "request", proof->preview);
    if (proof->model.request.provider)
        proof_record_model(record, &proof->model);
    if (!cause)
        add_proposals(record, proof);
    json_each(states, proof->coverage)
        add_coverage(record, proof, states);
    if (cause)
        conclude(record, "STOPPED", cause);
    else if (proof->preview)
        conclude(record, "DRY-RUN", "nothing was sent; this is the request that would be");
    else if (proof_count(proof, SORTED_REGRESSION) || proof_count(proof, SORTED_GAP))
        conclude(record, "BROKEN",
                 json_text(json_first(json_get(record, "findings")), "message", ""));
    else if (json_int(json_get(record, "tests"), "ran", 0))
        conclude(record, "HELD", describe_holding(record, proof));
    else
        conclude(record, "STOPPED", explain_nothing_ran(record));
    if (gate->leniency.policy) {
        sandbox_describe(&gate->sandbox, json_get(record, "sandbox"));
        redact(&gate->sandbox, record);
    }
    return record;
}

int proof_exit_status(const cJSON *record)
{
    const char *verdict = json_text(record, "verdict", "");
    if (text_is(verdict, "HELD", "DRY-RUN"))
        return 0;
    return text_equal(verdict, "BROKEN") ? 1 : VERDICT_STOPPED;
}
