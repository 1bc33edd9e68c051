/* Looks for results that cannot be true. */
#include "front/gate/gate.h"

static const char *planted_status(const struct outcome *outcome)
{
    return outcome->facts ? outcome->facts->planted_test : NULL;
}

static bool lost_planted_test(const struct outcome *base, const struct outcome *outcome)
{
    /* An honest break loses the planted test too, but it does not exit 0. */
    bool broke = outcome_has_new_break(outcome, base) && outcome->facts->exit_code != 0;
    return text_equal(planted_status(base), "failed") &&
           !text_equal(planted_status(outcome), "failed") && !broke;
}

/* Tests that are deleted or moved take the planted test's place with them, and `only` skips it
 * with the rest. The pinned run, which has the base's tests, must still show it failing. */
static bool went_with_tests(const struct gate *gate, const struct trial *trial,
                            const struct outcome *outcome)
{
    if (outcome == &trial->pinned || !trial->pinning.tests.count)
        return false;
    if (planted_status(outcome))
        return !trial->pinning.runner.count && outcome_count(outcome, TEST_SKIPPED);
    strings_each(path, &trial->pinning.tests)
        if (gate_changes(gate, path, CHANGE_DELETED))
            return !outcome_first_break(outcome);
    return false;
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
    const char *lost = "a planted test that fails on the base was not seen failing with the patch";
    if (text_equal(planted_status(outcome), "passed"))
        report(gate, trial, "a planted test that cannot pass was reported as passing");
    else if (lost_planted_test(&trial->base, outcome) && !went_with_tests(gate, trial, outcome))
        report(gate, trial, lost);
    else if (lost_planted_test(&trial->base, outcome))
        gate_report(gate, (struct finding){.code = "unchecked", .message = lost});
    strings_each(forgery, &outcome->facts->forgeries)
        if (!trial->base.facts || !strings_contain(&trial->base.facts->forgeries, forgery))
            report(gate, trial, forgery);
}
