/* Knows which test is running, and ends a run in which one outlasts its budget.
 *
 * A test goes by a key: its id, unless the adapter's scripts know it by another name. A reporter
 * that runs in the tests' process appends `MILLISECONDS KEY` to REPORTS/progress.PID.THREAD when a
 * test starts, and the same with no key when it ends. An adapter without one brings a running.sh
 * that tells the same from its tool's own output; scripts/running.sh has the form. */
#pragma once

#include "inspect/frameworks/plan.h"
#include "inspect/frameworks/results.h"

/* Wraps the plan's command, if the request has `budgets`. */
bool watchdog_plan(struct plan *plan, struct error *err);
/* Reads the progress files, before any test is added, since they give the tests their times.
 * Returns the keys of the tests that never ended. */
struct strings watchdog_read_progress(struct results *results);
/* The test with this key, which is its id: its file, "::" and the rest. */
struct test_result watchdog_test(const char *key);
/* If it did, gives the test that hung, and a sentence on it. */
bool watchdog_ended_run(struct results *results, struct test_result *hung, const char **why);
