/* The record of a judgement. Every report is a view of it. */
#include "front/gate/commands.h"
#include "front/gate/steps.h"

#define LONGEST_DETAIL 4000

static void add_finding(cJSON *list, const struct gate *gate, const struct finding *finding,
                        enum severity severity)
{
    cJSON *entry = json_push_object(list);
    size_t more = finding->more_tests.count;
    json_set_text(entry, "code", finding->code);
    json_set_text(entry, "severity", severity_name(severity));
    json_set_text(
        entry, "message",
        more ? text_format("%s (and %zu more test%s)", finding->message, more, plural(more))
             : finding->message);
    json_set_text(entry, "path", finding->path);
    if (finding->line > 0)
        json_set_number(entry, "line", finding->line);
    json_set_text(entry, "test", finding->test);
    if (more)
        json_set_strings(entry, "more_tests", &finding->more_tests);
    if (finding->detail && *finding->detail)
        json_set_text(entry, "detail", text_shorten(finding->detail, LONGEST_DETAIL));
    json_set_text(entry, "frame", finding->frame);
    json_set_text(entry, "output", finding->output);
    if (severity != SEVERITY_NOTE)
        json_set_text(entry, "rerun", finding->rerun ?: command_of_test(gate, finding));
    json_set_text(entry, "rule", finding->rule);
    json_set_text(entry, "class", finding->class);
    json_set_text(entry, "hint", finding->hint);
}

static void add_findings(cJSON *record, const struct gate *gate)
{
    cJSON *list = json_array_at(record, "findings");
    for (int severity = SEVERITY_REJECT; severity >= SEVERITY_NOTE; severity--)
        for (size_t i = 0; i < gate->findings.count; i++)
            if ((int)severity_of(&gate->findings.items[i], &gate->leniency) == severity)
                add_finding(list, gate, &gate->findings.items[i], (enum severity)severity);
}

static void add_counts(cJSON *counts, const struct outcome *outcome)
{
    static const char *const keys[] = {"total", "passed", "failed", "skipped"};
    const size_t found[] = {
        outcome->count,
        outcome_count(outcome, TEST_PASSED),
        outcome_count(outcome, TEST_FAILED),
        outcome_count(outcome, TEST_SKIPPED) + outcome_count(outcome, TEST_EXPECTED_FAILURE),
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_set_number(counts, keys[i], json_number(counts, keys[i], 0) + (double)found[i]);
}

static void add_result(cJSON *results, const struct trial *trial, const struct run_test *test)
{
    cJSON *entry = json_push_object(results);
    json_set_text(entry, "id", test->id);
    json_set_text(entry, "file", test->file);
    json_set_number(entry, "suite", (double)trial->suite);
    json_set_text(entry, "before", test_status_name(outcome_status(&trial->base, test->id)));
    json_set_text(entry, "after", test_status_name(outcome_status(&trial->patched, test->id)));
    json_set_text(entry, "message", test->message);
}

static void add_results(cJSON *record, const struct trial *trial)
{
    cJSON *results = json_array_at(record, "results");
    for (size_t i = 0; i < trial->patched.count; i++)
        add_result(results, trial, &trial->patched.items[i]);
    for (size_t i = 0; i < trial->base.count; i++)
        if (!outcome_find(&trial->patched, trial->base.items[i].id))
            add_result(results, trial, &trial->base.items[i]);
}

static void add_trial(cJSON *record, const struct gate *gate, const struct trial *trial)
{
    const struct suite *suite = &gate->patched.suites[trial->suite];
    cJSON *entry = json_push_object(json_array_at(record, "suites"));
    json_set_text(entry, "framework", suite->description->framework);
    json_set_text(entry, "directory", suite->description->directory);
    json_set_text(entry, "command", suite->description->command);
    json_set_text(entry, "executable", suite->executable);
    json_set_bool(entry, "ran", trial->patched.facts);
    json_set_bool(entry, "per_test", !trial->by_exit_status);
    json_set_bool(entry, "base_cached", trial->base_cached);
    json_set_bool(entry, "pinned", trial->pinned.facts);
    json_set_number(entry, "wall_ms",
                    trial->patched.facts ? (double)trial->patched.facts->wall_ms : 0);
    record_choice(record, entry, gate, trial);
    record_steps(json_array_at(record, "steps"), gate, trial);
    if (trial->by_exit_status)
        return;
    add_counts(json_get(record, "tests"), &trial->patched);
    add_counts(json_get(record, "base_tests"), &trial->base);
    if (gate->request->detailed)
        add_results(record, trial);
}

static const char *skipped_steps(const cJSON *record)
{
    struct strings commands = {0};
    json_each(step, json_get(record, "steps"))
        if (text_equal(json_text(step, "after", ""), "skipped"))
            strings_add_unique(&commands, json_text(step, "command", ""));
    return commands.count
               ? text_format("; skipped: %s", text_shorten(strings_join(&commands, ", "), 200))
               : "";
}

static const char *summarise(const cJSON *record, const struct gate *gate, enum verdict verdict)
{
    if (verdict != VERDICT_MERGE)
        return json_text(json_first(json_get(record, "findings")), "message", "");
    if (!gate->subject.changes.count)
        return "nothing to judge: there are no changes";
    if (gate->request->scan_only)
        return "the source checks found nothing against the patch; no test was run";
    int passed = json_int(json_get(record, "tests"), "passed", 0);
    const char *evidence = passed ? text_format("%d %s with the patch", passed,
                                                passed == 1 ? "test passes" : "tests pass")
                                  : "the test command passes with the patch";
    return text_format("%s%s%s", evidence, choice_summary(record), skipped_steps(record));
}

static cJSON *new_record(const char *verdict, const char *cause)
{
    cJSON *record = cJSON_CreateObject();
    json_set_number(record, "schema", RECORD_SCHEMA);
    json_set_text(record, "verdict", verdict);
    json_set_text(record, "cause", cause);
    json_set_text(record, "summary", cause ? text_split(cause, '\n').items[0] : "");
    json_array_at(record, "findings");
    json_array_at(record, "changed");
    add_counts(json_object_at(record, "tests"), &(struct outcome){0});
    add_counts(json_object_at(record, "base_tests"), &(struct outcome){0});
    json_array_at(record, "suites");
    json_object_at(record, "sandbox");
    json_set_bool(record, "applied", false);
    return record;
}

cJSON *record_stopped(const char *cause)
{
    return new_record(verdict_name(VERDICT_STOPPED), cause);
}

static void redact(const struct sandbox *sandbox, cJSON *value)
{
    /* Our own vocabulary must survive a password such as "test". */
    if (cJSON_IsString(value) && !text_is(value->string, "verdict", "code", "severity"))
        value->valuestring = (char *)network_redact(sandbox, value->valuestring);
    json_each(child, value)
        redact(sandbox, child);
}

cJSON *gate_record(const struct gate *gate, const char *cause)
{
    enum verdict verdict = cause ? VERDICT_STOPPED : verdict_of(&gate->findings, &gate->leniency);
    bool passes_scan = verdict == VERDICT_MERGE && gate->request->scan_only;
    cJSON *record = new_record(passes_scan ? "PASS" : verdict_name(verdict), cause);
    add_findings(record, gate);
    for (size_t i = 0; i < gate->subject.changes.count; i++)
        json_push(json_get(record, "changed"),
                  cJSON_CreateString(gate->subject.changes.items[i].path));
    for (size_t i = 0; gate->trials && i < gate->project.suites.count; i++)
        add_trial(record, gate, &gate->trials[i]);
    if (!cause)
        json_get(record, "summary")->valuestring = (char *)summarise(record, gate, verdict);
    json_set_bool(record, "applied", gate->applied);
    json_each(extra, gate->extras)
        json_set(record, extra->string, json_copy(extra));
    if (gate->leniency.policy) {
        sandbox_describe(&gate->sandbox, json_get(record, "sandbox"));
        redact(&gate->sandbox, record);
    }
    return record;
}

int record_exit_status(const cJSON *record)
{
    const char *name = json_text(record, "verdict", "");
    for (enum verdict verdict = VERDICT_MERGE; verdict <= VERDICT_REVIEW; verdict++)
        if (text_equal(name, verdict_name(verdict)))
            return (int)verdict;
    return text_equal(name, "PASS") ? VERDICT_MERGE : VERDICT_STOPPED;
}
