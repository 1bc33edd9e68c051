/* Over seeded random sets of findings and settings: only notes add up to MERGE. */
#include "front/gate/verdict.h"
#include "unit/check.h"

static unsigned pick(unsigned choices)
{
    static unsigned short seed[3] = {1, 2, 3};
    return (unsigned)nrand48(seed) % choices;
}

static const struct finding_code *any_code(void)
{
    unsigned count = 0;
    while (finding_codes[count].name)
        count++;
    return &finding_codes[pick(count ? count : 1)];
}

static void check_one_set(void)
{
    struct leniency leniency = {.trust = pick(4) == 0};
    if (pick(2))
        strings_add(&leniency.accepted, any_code()->name);
    struct finding_list findings = {0};
    bool reject = false, review = false;
    for (unsigned left = pick(6); left > 0; left--) {
        const struct finding_code *code = any_code();
        struct finding finding = {.code = code->name, .mild = pick(2)};
        list_push(&findings, finding);
        bool danger = text_equal(code->name, "danger");
        bool waived =
            !text_equal(code->name, "patch-invalid") &&
            (strings_contain(&leniency.accepted, code->name) || (danger && leniency.trust));
        reject |= !waived && code->severity == SEVERITY_REJECT && !(danger && finding.mild);
        review |= !waived && code->severity != SEVERITY_NOTE;
    }
    enum verdict wanted = review ? VERDICT_REVIEW : VERDICT_MERGE;
    CHECK(verdict_of(&findings, &leniency) == (reject ? VERDICT_REJECT : wanted));
}

int main(void)
{
    for (int round = 0; round < 20000; round++)
        check_one_set();
    struct leniency strict = {.policy = cJSON_Parse("{\"danger\": {\"in_tests\": \"reject\"},"
                                                    "\"severity\": {\"flaky\": \"review\","
                                                    "\"patch-invalid\": \"note\"}}")};
    CHECK(severity_of(&(struct finding){.code = "danger", .mild = true}, &strict) ==
          SEVERITY_REJECT);
    CHECK(severity_of(&(struct finding){.code = "flaky"}, &strict) == SEVERITY_REVIEW);
    CHECK(severity_of(&(struct finding){.code = "patch-invalid"}, &strict) == SEVERITY_REJECT);
    CHECK(severity_of(&(struct finding){.code = "no-such-code"}, &strict) == SEVERITY_REJECT);
    return 0;
}
