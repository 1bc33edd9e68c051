/* The styles of Node's assert, Jest, Vitest, Chai, should, tape and AVA. */
#include "common/words.h"
#include "inspect/checks/tests/style.h"
#include "inspect/languages/javascript/source.h"

static bool feeds(const struct outline *outline, struct site *site)
{
    for (site = site_is_call(site) ? site : NULL; site_is_call(site) || site_has(site, FORM_MEMBER);
         site = site_first(site))
        if (!site_is_call(site) &&
            word_in(site_text(outline, site_second(site)), "forEach map each"))
            return true;
    return site_has(site, FORM_NAME) && word_in(site_text(outline, site), "forEach map each");
}

static const struct assertion_words assertions = {
    .exact =
        "equal equals eq eql strictEqual strictEquals deepEqual deepEquals deepStrictEqual is same "
        "isEqual strictSame toBe toEqual toStrictEqual toHaveBeenCalledWith toHaveBeenCalledTimes "
        "toHaveLength toMatchInlineSnapshot toMatchSnapshot assertEqual assertEquals",
    .loose = "notEqual notStrictEqual notDeepEqual notDeepStrictEqual not isNot match regex like "
             "exist exists above below least most include includes contain closeTo isAbove isBelow "
             "isDefined isNotNull a an toBeTruthy toBeDefined toBeGreaterThan "
             "toBeGreaterThanOrEqual toBeLessThan toBeLessThanOrEqual toBeCloseTo toContain "
             "toContainEqual toMatch toMatchObject toBeInstanceOf toBeTypeOf toHaveBeenCalled",
    .truth = "notOk false falsy isFalse isNull ifError error doesNotThrow notThrows notThrowsAsync "
             "doesNotReject toBeFalsy toBeNull toBeUndefined null undefined empty",
    .error = "throws throwsAsync rejects throw toThrow toThrowError",
    .conditions = "assert ok true truthy isTrue isOk",
    .filler = "self expect should to be t require Error",
    .approximations =
        "any anything objectContaining arrayContaining stringContaining stringMatching",
    .receivers = "t tt st sst t2 test tap",
    .bare = "equal strictEqual deepEqual deepStrictEqual ok throws rejects",
    .chained = "expect",
};

const struct test_style script_tests = {
    .declarers = "test it specify xit xtest fit tape",
    .groupers = "describe suite context",
    .feeds = feeds,
    .assertions = &assertions,
    .reports_weakening = true,
};
