/* The verbs `plan` and `results`, before and after a run of a suite. Both run on the tree that is
 * tested, as it is before the run. Paths are relative to the workspace, and lines count from 1. */
#pragma once

#include "common/protocol/suite.h"

/* In rising order of precedence, for a result that is amended. No report says TEST_ABSENT. */
enum test_status { TEST_PASSED, TEST_SKIPPED, TEST_EXPECTED_FAILURE, TEST_FAILED, TEST_ABSENT };
CHOICE(test_status, "passed", "skipped", "xfailed", "failed", "absent")

MESSAGE(run_test,
    (REQUIRED, text, id) (OPTIONAL, text, name) (OPTIONAL, text, file) (OPTIONAL, number, line)
    (REQUIRED, choice(test_status), status) (OPTIONAL, text, message)
    (OPTIONAL, text, signature)    /* of a failure: its message without what varies */
    (OPTIONAL, number, failed_at)  /* and its line in the test's file */
    (OPTIONAL, text, frame)        /* PATH:LINE, the innermost in the project's own files */
    (OPTIONAL, text, output)       /* the end of what it printed, if the message lacks that */
    (OPTIONAL, flag, cross_device) /* it failed to rename a directory in the sandbox */
    (OPTIONAL, flag, timed) (OPTIONAL, number, ms) /* only a timed one can get a budget */
    (OPTIONAL, text, title)   /* the lines that its runner lists it with, if not its id */
    (OPTIONAL, text, key)     /* what the watchdog knows it by, if not its id */
    (OPTIONAL, flag, varies)) /* the front end's: its id does, from run to run */

MESSAGE(budget, (REQUIRED, part(run_test), test) (REQUIRED, number, seconds))

static inline const char *budget_key(const struct budget *budget)
{
    return budget->test.key ?: budget->test.id;
}

/* Among a run's reports, names the test that outlasted its budget. */
#define HUNG_REPORT "hung"

/* Tests that a run leaves out, and the files or packages that it need not load at all. */
MESSAGE(exclusion, (OPTIONAL, texts, tests) (OPTIONAL, texts, groups))

MESSAGE(plan_request,
    (REQUIRED, one(suite_description), suite)
    (REQUIRED, text, executable) /* the suite's tool, as the command should name it */
    (REQUIRED, text, out)        /* files to plant go to its layer/, and scripts to its support/ */
    (REQUIRED, text, reports)    /* the one place that the run can leave files in */
    (OPTIONAL, text, planted_test) /* letters for its name; absent for no such test */
    (OPTIONAL, texts, planted_imports) /* the changed source files */
    (OPTIONAL, texts, only)           /* run these tests, and as few others as possible */
    (OPTIONAL, texts, files)          /* run only the tests in these files */
    (OPTIONAL, one(exclusion), left_out)
    (OPTIONAL, flag, traces)          /* record what each test uses, and reply with a map */
    (OPTIONAL, texts, coverage)       /* measure these files, and no others */
    (OPTIONAL, json, coverage_lines)  /* by path, the only lines whose coverage matters */
    (OPTIONAL, text, marks)           /* how the names of probes' marks in `reports` start */
    (OPTIONAL, flag, warm)            /* the run's outputs may be kept, and earlier ones reused */
    (OPTIONAL, flag, per_test)        /* say which tests execute each line */
    (OPTIONAL, flag, count_failures)  /* what a failing test executes counts as covered */
    (OPTIONAL, flag, fail_fast)       /* one failure is answer enough */
    (OPTIONAL, flag, checks)          /* also run the steps that the tests do not need */
    (OPTIONAL, flag, lints)           /* and the linters */
    (OPTIONAL, text, budget_table)    /* for `plan`: SECONDS KEY for each budget, a line each */
    (OPTIONAL, list(budget), budgets)) /* for `results`, if a test hung */

/* What a run builds that a later one can start from. Patterns are fnmatch's. */
MESSAGE(build_outputs,
    (REQUIRED, texts, directories) /* patterns for their paths; the plan deletes the tree's own */
    (OPTIONAL, texts, kept)   /* if only some of the files in them are of use: their paths */
    /* A file at the top of one, in which the run lists the rest before any test starts. It is what
     * `find . -print0` gives there. */
    (OPTIONAL, text, built)
    (OPTIONAL, texts, incidental) /* paths that a run may write, and no output rests on */
    (OPTIONAL, text, unfit)   /* a file that the run writes if nothing may be kept */
    (OPTIONAL, text, made_from) /* if DIRECTORY/NAME.* comes of NAME beside DIRECTORY: its suffix */
    (OPTIONAL, texts, sources) /* the names of the files whose changes matter */
    (OPTIONAL, texts, tracked) /* if the tool follows changes only to some of those: their names */
    (OPTIONAL, texts, untracked) /* names of those that it does not follow, or their directories */
    (OPTIONAL, texts, untracked_if_new) /* names of those whose arrival it does not notice */
    (OPTIONAL, flag, costly)   /* waiting for the base's build beats building beside it */
    (OPTIONAL, texts, warm_up)) /* a command that builds what needs no project */

MESSAGE(plan_reply,
    (OPTIONAL, one(build_outputs), outputs)
    (REQUIRED, texts, argv) (REQUIRED, texts, env) (REQUIRED, texts, deleted)
    (REQUIRED, flag, planted)) /* the planted test will be collected */

MESSAGE(results_request,
    (REQUIRED, part(plan_request), plan)
    (REQUIRED, number, exit_code) (OPTIONAL, amount, wall_ms)
    (OPTIONAL, text, limit) /* the sandbox's words, if one of its limits ended the run */
    (REQUIRED, text, stdout_path) (REQUIRED, text, stderr_path))

/* What could not be built, loaded or finished. With no file, the whole run. */
MESSAGE(run_break,
    (OPTIONAL, text, file) (REQUIRED, text, message) (REQUIRED, text, signature)
    (OPTIONAL, text, missing)     /* the dependency whose absence is the cause */
    (OPTIONAL, flag, unaccounted) /* the facts disagree, which no failure on the base excuses */
    (OPTIONAL, text, test) (OPTIONAL, text, fate)) /* the test that it broke in, and how */

/* What the adapter found amiss with the changed lines, though no test fails for it. */
MESSAGE(run_doubt, (REQUIRED, text, message) (OPTIONAL, text, detail))

MESSAGE(line_tests, (REQUIRED, number, line) (REQUIRED, texts, ids))
MESSAGE(file_coverage,
    (REQUIRED, text, path) (OPTIONAL, text, lost) /* why it is not known */
    (REQUIRED, numbers, covered) (REQUIRED, numbers, missed) (OPTIONAL, list(line_tests), tests))

enum step_outcome {
    STEP_NOT_RUN, STEP_PASSED, STEP_FAILED, STEP_MISSING, STEP_UNFINISHED, STEP_SKIPPED
};
CHOICE(step_outcome, "not-run", "passed", "failed", "missing", "unfinished", "skipped")

MESSAGE(step_result,
    (REQUIRED, choice(step_outcome), outcome) (OPTIONAL, amount, wall_ms) (OPTIONAL, text, output)
    (OPTIONAL, number, error_count) (OPTIONAL, texts, errors)) /* without what varies */

MESSAGE(results_reply,
    (REQUIRED, list(run_test), tests) (OPTIONAL, list(run_break), breaks)
    (OPTIONAL, texts, forgeries) /* sentences on results that contradict themselves */
    (OPTIONAL, list(run_doubt), doubts)
    (OPTIONAL, text, planted_test) /* its status, if it was seen */
    (REQUIRED, list(step_result), steps) /* one for each of the suite's */
    (OPTIONAL, list(file_coverage), coverage)
    (OPTIONAL, numbers, marks) /* the probes that ran */
    (OPTIONAL, text, map) /* see affected.h */
    (REQUIRED, flag, coverage_includes_failures) /* lines that only failing tests execute count */
    (REQUIRED, flag, coverage_includes_skips) /* and those of a test that skipped itself midway */
    (REQUIRED, flag, finished)         /* the run reached its end, and its report has no gap */
    (REQUIRED, flag, exit_status_only) /* there are no per-test results to be had */
    (REQUIRED, flag, cross_device)     /* something failed to rename a directory */
    (REQUIRED, number, exit_code) (REQUIRED, amount, wall_ms) (OPTIONAL, text, limit)
    (REQUIRED, text, output)  /* the end of what it printed */
    (OPTIONAL, text, ending)) /* how a command with a report of its own failed */
