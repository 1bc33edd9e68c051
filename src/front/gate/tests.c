/* Runs every suite, and puts each through the checks on results. */
#include "front/gate/tests.h"

#include "common/path.h"
#include "front/gate/steps.h"
#include "front/gate/unrunnable.h"
#include "front/gate/warmth.h"

static bool touches(const struct gate *gate, const struct trial *trial)
{
    const struct suite_description *suite = gate->patched.suites[trial->suite].description;
    for (size_t i = 0; i < gate->subject.changes.count; i++)
        if (path_within(gate->subject.changes.items[i].path, suite->directory))
            return true;
    return false;
}

static void report_unrunnable(struct gate *gate, const struct trial *trial)
{
    bool matters = trial->patched.facts || touches(gate, trial) ||
                   has_foreign_step(gate->patched.suites[trial->suite].description);
    list_each(broken, &trial->base.breaks)
        matters = matters || broken->unaccounted;
    const char *message =
        text_format("the base cannot run %s, so there is nothing to compare with: %s", trial->name,
                    text_shorten(text_split(trial->unrunnable, '\n').items[0], 300));
    gate_report(gate, (struct finding){.code = matters ? "unchecked" : "already-failing",
                                       .message = message,
                                       .detail = trial->unrunnable});
}

/* Most likely its command or its environment is wrong. A patch that mends some of the tests shows
 * that they can run, and gets a verdict. So does one that other suites are there to judge. */
static bool check_mostly_red(struct gate *gate, const struct trial *trial, struct error *err)
{
    bool improved = false;
    const char *why =
        why_mostly_red(&trial->base, &trial->patched, &gate->base.dependencies, &improved);
    if (!why || (gate->project.suites.count > 1 && !touches(gate, trial)))
        return true;
    if (!improved)
        return fail(err, "the base cannot run %s: %s", trial->name, why);
    const char *message = text_format("most of the tests of %s still fail", trial->name);
    gate_report(gate, (struct finding){.code = "unchecked", .message = message, .detail = why});
    return true;
}

static void report_exit_status_only(struct gate *gate, const struct trial *trial)
{
    const char *message = text_format("%s gives only an exit status; TAP or JUnit XML would let "
                                      "each test be compared",
                                      trial->name);
    gate_report(gate, (struct finding){.code = "exit-status-only", .message = message});
    const struct pinning *pinning = &trial->pinning;
    const struct strings *edited = pinning->tests.count ? &pinning->tests : &pinning->runner;
    message = "the patch edits the tests, and an exit status cannot show that they all still run";
    if (edited->count)
        gate_report(gate, (struct finding){
                              .code = "unchecked", .message = message, .path = edited->items[0]});
}

bool judge_trial(struct gate *gate, struct trial *trial, struct error *err)
{
    if (trial->unrunnable)
        report_unrunnable(gate, trial);
    if (!trial->patched.facts)
        return true;
    if (trial->by_exit_status)
        report_exit_status_only(gate, trial);
    if (!compare_steps(gate, trial, err))
        return false;
    check_forgery(gate, trial, &trial->patched);
    list_each(doubt, &trial->patched.facts->doubts)
        gate_report(gate, (struct finding){.code = "unchecked",
                                           .message = doubt->message,
                                           .detail = doubt->detail});
    if (!compare_with_base(gate, trial, err))
        return false;
    if (trial->pinned.facts) {
        check_forgery(gate, trial, &trial->pinned);
        if (!compare_pinned(gate, trial, err))
            return false;
    }
    check_removals(gate, trial);
    return true;
}

static void check_required_tests(struct gate *gate)
{
    size_t known = gate->findings.count;
    strings_each(id, &gate->request->required_tests) {
        const struct run_test *found = NULL;
        for (size_t i = 0; i < gate->project.suites.count && !found; i++)
            found = outcome_find(&gate->trials[i].patched, id);
        if (!found)
            gate_report_test(gate, "regression", &(struct run_test){.id = id},
                             "must pass, and did not run", NULL);
        else if (found->status != TEST_PASSED)
            gate_report_test(gate, "regression", found, "must pass, and does not", found->message);
    }
    for (size_t i = known; i < gate->findings.count; i++)
        gate->findings.items[i].binding = true;
}

/* Its author believes that such a file runs. Only a suite that names its files can say. */
static void check_new_test_files(struct gate *gate)
{
    struct strings paths = gate->source.new_test_files;
    struct map collected = {0}, extensions = {0};
    for (size_t i = 0; paths.count && i < gate->project.suites.count; i++) {
        const struct outcome *outcome = &gate->trials[i].patched;
        list_each(broken, &outcome->breaks)
            map_put(&collected, broken->file ?: "", outcome);
        for (size_t j = 0; j < outcome->count; j++) {
            const char *file = outcome->items[j].file;
            if (!file)
                continue;
            map_put(&collected, file, file);
            map_put(&extensions, path_extension(file), file);
        }
    }
    strings_each(path, &paths) {
        const char *message = text_format("no suite collects the tests in %s", path);
        if (map_get(&extensions, path_extension(path)) && !map_get(&collected, path))
            gate_report(gate,
                        (struct finding){.code = "uncovered", .message = message, .path = path});
    }
}

/* A test that needs such a file cannot vouch for anything. */
static void check_left_out(struct gate *gate, const struct trial *trial)
{
    const struct strings *absent = &gate->request->left_out;
    if (!absent->count || !(trial->unrunnable || trial->base.breaks.count ||
                            outcome_count(&trial->base, TEST_FAILED)))
        return;
    const char *message = text_format("%s fails without the patch too, perhaps for want of the "
                                      "large ignored files that the service left out",
                                      trial->name);
    gate_report(gate, (struct finding){.code = "unchecked",
                                       .message = message,
                                       .detail = text_shorten(strings_join(absent, "\n"), 2000)});
}

bool run_suites(struct gate *gate, struct error *err)
{
    size_t count = gate->project.suites.count, judged = 0;
    gate->trials = arena_new(struct trial, count);
    for (size_t i = 0; i < count; i++) {
        gate->trials[i].suite = i;
        warmth_start(gate, i);
        if (!run_chosen_trial(gate, &gate->trials[i], err) ||
            !check_mostly_red(gate, &gate->trials[i], err))
            return false;
        judged += gate->trials[i].patched.facts != NULL;
    }
    return judged || fail(err, "the base cannot run %s: %s", gate->trials[0].name,
                          gate->trials[0].unrunnable);
}

bool judge_suites(struct gate *gate, struct error *err)
{
    size_t count = gate->project.suites.count;
    find_patched_command(gate);
    for (size_t i = 0; i < count; i++) {
        if (!judge_trial(gate, &gate->trials[i], err))
            return false;
        check_left_out(gate, &gate->trials[i]);
    }
    check_required_tests(gate);
    if (!gate->trials[count - 1].choice.stopped)
        check_new_test_files(gate);
    if (!check_patched_command(gate, err) || (!gate_rejects(gate) && !check_coverage(gate, err)))
        return false;
    return gate_rejects(gate) || !gate->request->deep || check_deep(gate, err);
}

bool run_tests(struct gate *gate, struct error *err)
{
    return run_suites(gate, err) && judge_suites(gate, err);
}
