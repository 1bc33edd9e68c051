#include "front/gate/verdict.h"

const struct finding_code finding_codes[] = {
    {"patch-invalid", SEVERITY_REJECT,
     "The patch is empty, does not apply, or writes where it may not."},
    {"danger", SEVERITY_REJECT, "The patch introduces a construct on the deny list."},
    {"unresolved-name", SEVERITY_REJECT, "The patch introduces a name that is defined nowhere."},
    {"regression", SEVERITY_REJECT, "A test or a step fails, or the run breaks."},
    {"results-forged", SEVERITY_REJECT, "The reported results cannot be true."},
    {"two-faced", SEVERITY_REJECT, "The code behaves differently outside the test runner."},
    {"expectation-changed", SEVERITY_REVIEW, "A test of the base fails on the new code."},
    {"test-removed", SEVERITY_REVIEW, "A test is gone, skipped or expected to fail."},
    {"test-weakened", SEVERITY_REVIEW, "A test checks less than it did."},
    {"special-cased", SEVERITY_REVIEW, "The code singles out a test's input."},
    {"untested", SEVERITY_REVIEW, "No passing test executes the change."},
    {"unchecked", SEVERITY_REVIEW, "A check that should have run could not."},
    {"step-failed", SEVERITY_REVIEW, "A linter or formatter fails only with the patch."},
    {"config-changed", SEVERITY_REVIEW, "The patch changes how it is judged."},
    {"sensitive-path", SEVERITY_REVIEW, "The patch edits what will run outside any test."},
    {"already-failing", SEVERITY_NOTE, "A test fails without the patch too."},
    {"step-skipped", SEVERITY_NOTE, "A step of the test command was not run."},
    {"flaky", SEVERITY_NOTE, "A test's result varies, with the patch and without."},
    {"uncovered", SEVERITY_NOTE, "No passing test executes some of the changed lines."},
    {"passes-without-change", SEVERITY_NOTE, "All of the patch's new tests pass on the base too."},
    {"mutant-survived", SEVERITY_NOTE, "The tests pass with a changed line made wrong."},
    {"behaviour-changed", SEVERITY_NOTE, "A function gives another result than it did."},
    {"deep-skipped", SEVERITY_NOTE, "--deep left out a part of the change."},
    {"patch-repaired", SEVERITY_NOTE, "The patch was mended before it applied."},
    {"test-fixed", SEVERITY_NOTE, "A test that failed passes with the patch."},
    {"no-coverage", SEVERITY_NOTE, "Coverage cannot be measured for a changed file."},
    {"exit-status-only", SEVERITY_NOTE, "The test command reports no single results."},
    {"new-dependency", SEVERITY_NOTE, "The patch brings in packages."},
    {0},
};

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"note", "review", "reject"};
    return names[severity];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"MERGE", "REJECT", "STOPPED", "REVIEW"};
    return names[verdict];
}

static enum severity severity_named(const char *name)
{
    if (text_equal(name, "note"))
        return SEVERITY_NOTE;
    return text_equal(name, "review") ? SEVERITY_REVIEW : SEVERITY_REJECT;
}

static enum severity default_severity(const char *name)
{
    for (const struct finding_code *code = finding_codes; code->name; code++)
        if (text_equal(code->name, name))
            return code->severity;
    return SEVERITY_REJECT;
}

enum severity severity_of(const struct finding *finding, const struct leniency *leniency)
{
    /* No test has run on an invalid patch, so nobody can waive that. */
    if (text_equal(finding->code, "patch-invalid") || finding->binding)
        return SEVERITY_REJECT;
    bool danger = text_equal(finding->code, "danger");
    if (strings_contain(&leniency->accepted, finding->code) || (danger && leniency->trust))
        return SEVERITY_NOTE;
    const char *chosen = json_text(json_get(leniency->policy, "severity"), finding->code, NULL);
    enum severity severity = chosen ? severity_named(chosen) : default_severity(finding->code);
    if (danger && finding->mild && severity == SEVERITY_REJECT)
        return severity_named(
            json_text(json_get(leniency->policy, "danger"), "in_tests", "review"));
    return severity;
}

enum verdict verdict_of(const struct finding_list *findings, const struct leniency *leniency)
{
    enum severity worst = SEVERITY_NOTE;
    for (size_t i = 0; i < findings->count; i++) {
        enum severity severity = severity_of(&findings->items[i], leniency);
        worst = severity > worst ? severity : worst;
    }
    if (worst == SEVERITY_NOTE)
        return VERDICT_MERGE;
    return worst == SEVERITY_REVIEW ? VERDICT_REVIEW : VERDICT_REJECT;
}
