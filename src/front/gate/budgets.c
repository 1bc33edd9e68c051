#include "front/gate/budgets.h"

#include "front/progress/progress.h"

#include <stdlib.h>

#define LEAST_SECONDS 10
#define TIMES_OWN 10
/* Work that tests share, such as a fixture, falls to whichever of them runs first. */
#define TIMES_SLOWEST 3
#define PATIENCE_IN_RUNS 3

static int longest_first(const void *left, const void *right)
{
    int a = ((const struct budget *)left)->test.ms, b = ((const struct budget *)right)->test.ms;
    return (a < b) - (a > b);
}

struct budget_list budgets_from(const struct gate *gate, const struct results_reply *base)
{
    struct budget_list budgets = {0};
    for (size_t i = 0;
         base && !gate->sandbox.options.run.limits.timeout_ms && i < base->tests.count; i++) {
        struct run_test test = base->tests.items[i];
        test.name = test.message = test.signature = NULL;
        /* One that failed may have done so long before its end. */
        if (test.timed && test.status == TEST_PASSED)
            list_push(&budgets, (struct budget){.test = test});
    }
    if (budgets.count)
        qsort(budgets.items, budgets.count, sizeof *budgets.items, longest_first);
    list_each(budget, &budgets) {
        double ms =
            (double)budget->test.ms * TIMES_OWN + (double)budgets.items->test.ms * TIMES_SLOWEST;
        budget->seconds = LEAST_SECONDS + (int)(ms / 1000);
    }
    return budgets;
}

bool impose_budgets(struct gate *gate, const struct results_reply *base, struct suite_run *run,
                    struct error *err)
{
    if (run->plan.budgets.count)
        return true;
    uint64_t patience = LEAST_SECONDS * UINT64_C(1000) + PATIENCE_IN_RUNS * base->wall_ms;
    /* One that has to wait for its turn has not started yet. */
    if ((run->job.pid && job_ends_by(&run->job, run->started_ms + patience)) ||
        !(run->plan.budgets = budgets_from(gate, base)).count)
        return true;
    progress("starting the run with a time budget for each test");
    job_cancel(&gate->sandbox, &run->job);
    return suite_run_start(&gate->sandbox, run, err);
}
