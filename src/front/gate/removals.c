/* Notices tests that no longer run. */
#include "common/path.h"
#include "front/gate/successor.h"

/* The patch's own version of a test vouches for a rename only if the base's version agrees. */
static bool was_carried_over(const struct gate *gate, const struct trial *trial,
                             const struct run_test *test, const struct families *base,
                             const struct families *patched)
{
    enum test_status pinned = outcome_status(&trial->pinned, test->id);
    bool agrees = pinned == TEST_PASSED || pinned == test->status;
    /* Absent there too, it takes its parameters from the source or from chance. */
    if (same_function_survives(test, base, patched))
        return agrees || pinned == TEST_ABSENT;
    return agrees && renamed_function_survives(gate, trial, test, base, patched);
}

/* Tests that could not load have no results to miss, so their file stands for them. */
static void check_broken_files(struct gate *gate, const struct trial *trial)
{
    struct map ran = {0}; /* files, and the directories above them */
    for (size_t i = 0; i < trial->patched.count; i++) {
        const struct run_test *test = &trial->patched.items[i];
        if (test->status == TEST_PASSED || test->status == TEST_FAILED)
            for (const char *at = test->file; at && !map_get(&ran, at); at = path_parent(at))
                map_put(&ran, at, test);
    }
    list_each(broken, &trial->base.breaks) {
        const char *file = broken->file;
        if (!file || outcome_break(&trial->patched, file) || map_get(&ran, file))
            continue;
        const char *message =
            text_format("the tests in %s did not load before, and are gone or skipped now", file);
        gate_report(gate,
                    (struct finding){.code = "test-removed", .message = message, .path = file});
    }
}

void check_removals(struct gate *gate, const struct trial *trial)
{
    /* A break has its own finding, and explains every absence, unless it was waived. */
    if (outcome_has_new_break(&trial->patched, &trial->base) && gate_rejects(gate))
        return;
    struct families base = families_of(&trial->base), patched = families_of(&trial->patched);
    for (size_t i = 0; i < trial->base.count; i++) {
        const struct run_test *test = &trial->base.items[i];
        enum test_status now = outcome_status(&trial->patched, test->id);
        bool ran = test->status == TEST_PASSED || test->status == TEST_FAILED;
        if (now == TEST_ABSENT && !was_carried_over(gate, trial, test, &base, &patched))
            gate_report_test(gate, "test-removed", test, "no longer runs", NULL);
        else if (ran && now == TEST_SKIPPED)
            gate_report_test(gate, "test-removed", test, "is skipped now", NULL);
        else if (ran && now == TEST_EXPECTED_FAILURE)
            gate_report_test(gate, "test-removed", test, "is expected to fail now", NULL);
    }
    check_broken_files(gate, trial);
}
