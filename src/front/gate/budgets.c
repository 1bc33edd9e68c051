#include "front/gate/budgets.h"

#include "common/units.h"
#include "front/progress/progress.h"

#include <stdlib.h>

#define LEAST_SECONDS 10
#define TIMES_OWN 10
/* Work that tests share, such as a fixture, falls to whichever of them runs first. */
#define TIMES_SLOWEST 3
#define PATIENCE_IN_RUNS 3

static int longest_first(const void *left, const void *right)
{
    int a = json_int(*(const cJSON *const *)left, "ms", 0);
    int b = json_int(*(const cJSON *const *)right, "ms", 0);
    return (a < b) - (a > b);
}

cJSON *budgets_from(const struct gate *gate, const cJSON *base)
{
    struct {
        const cJSON **items;
        size_t count;
    } timed = {0};
    json_each(test, json_get(base, "tests"))
        if (json_int(test, "ms", -1) >= 0)
            list_push(&timed, test);
    if (!timed.count || gate->sandbox.options.run.limits.timeout_ms)
        return NULL;
    qsort(timed.items, timed.count, sizeof(const cJSON *), longest_first);
    cJSON *budgets = cJSON_CreateArray();
    double slowest = json_int(timed.items[0], "ms", 0);
    for (size_t i = 0; i < timed.count; i++) {
        static const char *const kept[] = {"id", "file", "line", "ms"};
        const cJSON *test = timed.items[i];
        cJSON *budget = json_push_object(budgets);
        for (size_t j = 0; j < COUNT_OF(kept); j++)
            json_set(budget, kept[j], json_copy(json_get(test, kept[j])));
        json_set_text(budget, "key", json_text(test, "key", json_text(test, "id", "")));
        double ms = (double)json_int(test, "ms", 0) * TIMES_OWN + slowest * TIMES_SLOWEST;
        json_set_number(budget, "seconds", LEAST_SECONDS + (int)(ms / 1000));
    }
    return budgets;
}

bool impose_budgets(struct gate *gate, const cJSON *base, struct suite_run *run, struct error *err)
{
    if (run->budgets)
        return true;
    uint64_t patience =
        LEAST_SECONDS * UINT64_C(1000) + PATIENCE_IN_RUNS * (uint64_t)json_int(base, "wall_ms", 0);
    /* One that has to wait for its turn has not started yet. */
    if ((run->job.pid && job_ends_by(&run->job, run->started_ms + patience)) ||
        !(run->budgets = budgets_from(gate, base)))
        return true;
    progress("starting the run with a time budget for each test");
    job_cancel(&gate->sandbox, &run->job);
    return suite_run_start(&gate->sandbox, run, err);
}
