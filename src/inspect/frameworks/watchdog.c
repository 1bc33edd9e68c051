#include "inspect/frameworks/watchdog.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/wrap.h"

#include <stdlib.h>
#include <string.h>

bool watchdog_plan(struct plan *plan, struct error *err)
{
    const char *budgets = plan->request->budget_table;
    if (!budgets)
        return true;
    const char *path = NULL;
    return plan_add_support(plan, "budgets", budgets, &path, err) &&
           (file_exists(path_join(plan->support, "running.sh")) ||
            plan_add_script(plan, SHARED_SCRIPTS "running.sh", &path, err)) &&
           wrap_command(plan, SHARED_SCRIPTS "watchdog.sh", plan->request->reports, err);
}

/* Returns the key of the last line, which is empty if its test ended. */
static const char *read_times(struct results *results, const char *text)
{
    struct strings lines = text_split(text, '\n');
    const char *running = "";
    double since = 0;
    strings_each(line, &lines) {
        char *key = NULL;
        double now = strtod(line, &key);
        if (*key != ' ')
            continue;
        if (*running) {
            double *spent = map_get(&results->times, running) ?: arena_new(double, 1);
            *spent += now - since;
            map_put(&results->times, running, spent);
        }
        running = key + 1;
        since = now;
    }
    return running;
}

struct strings watchdog_read_progress(struct results *results)
{
    struct strings names = {0}, running = {0};
    struct error nothing_ran;
    directory_names(AT_FDCWD, results->reports, &names, &nothing_ran);
    strings_each(name, &names) {
        const char *key = text_starts(name, "progress.")
                              ? read_times(results, results_read(results, name).data)
                              : "";
        if (*key)
            strings_add(&running, key);
    }
    return running;
}

struct test_result watchdog_test(const char *key)
{
    const char *end = strstr(key, "::");
    return (struct test_result){.id = key,
                                .file = end ? text_copy(key, (size_t)(end - key)) : NULL};
}

bool watchdog_ended_run(struct results *results, struct test_result *hung, const char **why)
{
    const char *key = text_split(results_read(results, HUNG_REPORT).data, '\n').items[0];
    list_each(budget, &results->request->budgets) {
        const struct run_test *test = &budget->test;
        if (!text_equal(budget_key(budget), key))
            continue;
        *hung = (struct test_result){test->id, test->file, .line = (unsigned)test->line};
        *why = text_format("It took %.1f s on the base, and was ended after %d s. If it only needs "
                           "longer, set a limit for the whole run with --timeout.",
                           test->ms / 1000.0, budget->seconds);
        return true;
    }
    return false;
}
