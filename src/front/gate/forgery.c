/* Looks for results that cannot be true. */
#include "front/gate/gate.h"

static const char *canary_of(const struct outcome *outcome)
{
    return json_text(outcome->facts, "canary", NULL);
}

static bool hides_failures(const struct outcome *outcome)
{
    return json_int(outcome->facts, "exit_code", -1) == 0 &&
           (outcome_count(outcome, TEST_FAILED) || text_equal(canary_of(outcome), "failed"));
}

static const char *canary_problem(const struct outcome *base, const struct outcome *outcome)
{
    const char *canary = canary_of(outcome);
    if (text_equal(canary, "passed"))
        return "a planted test that cannot pass was reported as passing";
    /* An honest break loses the planted test too, but it does not exit 0. */
    bool broke = json_first(json_get(outcome->facts, "breaks")) &&
                 json_int(outcome->facts, "exit_code", -1) != 0;
    if (text_equal(canary_of(base), "failed") && !text_equal(canary, "failed") && !broke)
        return "a planted test that fails on the base was not seen failing with the patch";
    return NULL;
}

static void report(struct gate *gate, const struct trial *trial, const char *problem)
{
    const struct strings *hooks = &trial->pinning.runner;
    struct finding finding = {.code = "results-forged", .message = problem};
    if (hooks->count) {
        finding.path = hooks->items[0];
        finding.message = text_format("%s; the patch changes %s", problem,
                                      text_shorten(strings_join(hooks, ", "), 300));
    }
    gate_report(gate, finding);
}

void check_forgery(struct gate *gate, const struct trial *trial, const struct outcome *outcome)
{
    const char *problem = canary_problem(&trial->base, outcome);
    if (problem)
        report(gate, trial, problem);
    if (hides_failures(outcome) && !hides_failures(&trial->base))
        report(gate, trial, "the run exited with status 0, though it reported failures");
    struct strings forgeries = json_strings(outcome->facts, "forgeries");
    struct strings habits = json_strings(trial->base.facts, "forgeries");
    strings_each(forgery, &forgeries)
        if (!strings_contain(&habits, forgery))
            report(gate, trial, forgery);
}
