/* Puts the deep checks in order, and accounts for what they left out. */
#include "front/deep/deep.h"

#include "common/path.h"
#include "common/units.h"

#define DEFAULT_BUDGET "3m"
#define MOST_LISTED 20

static const struct {
    const char *name;
    const char *codes[2];
} checks[] = {
    [DEEP_MUTATION] = {"mutation", {"mutant-survived"}},
    [DEEP_REPLAY] = {"replay", {"two-faced", "behaviour-changed"}},
};

uint64_t deep_time_left(const struct deep *deep)
{
    uint64_t now = monotonic_ms();
    return now < deep->deadline_ms ? deep->deadline_ms - now : 0;
}

static int count_of(const struct deep *deep, const char *section, const char *key)
{
    return json_int(json_get(deep->record, section), key, 0);
}

void deep_count(struct deep *deep, const char *section, const char *key, int more)
{
    json_set_number(json_object_at(deep->record, section), key,
                    (double)count_of(deep, section, key) + more);
}

void deep_leave_out(struct deep *deep, enum deep_check check, const char *path, const char *what,
                    const char *why)
{
    cJSON *entry = json_push_object(json_array_at(deep->record, "left_out"));
    json_set_text(entry, "check", checks[check].name);
    json_set_text(entry, "path", path);
    json_set_text(entry, "what", what);
    json_set_text(entry, "why", why);
}

void deep_leave_out_all(struct deep *deep, enum deep_check check, const struct omission_list *all)
{
    list_each(entry, all)
        deep_leave_out(deep, check, entry->path, entry->what, entry->why);
}

/* Only a check that could have changed the verdict holds the patch back by not finishing. */
void deep_cut_short(struct deep *deep, enum deep_check check, const char *what, const char *why)
{
    deep_leave_out(deep, check, NULL, what, why);
    const char *message =
        text_format("the %s of %s did not finish: %s", checks[check].name, what, why);
    for (size_t i = 0; i < COUNT_OF(checks->codes) && checks[check].codes[i]; i++)
        if (severity_of(&(struct finding){.code = checks[check].codes[i]}, &deep->gate->leniency) !=
            SEVERITY_NOTE)
            gate_report(deep->gate, (struct finding){.code = "unchecked", .message = message});
}

bool suite_reaches(const struct gate *gate, size_t suite, const char *path)
{
    const struct outcome *patched = &gate->trials[suite].patched;
    const struct file_coverage *coverage = outcome_coverage(patched, path);
    if (!outcome_count(patched, TEST_PASSED))
        return false;
    if (coverage && !coverage->lost)
        return coverage->covered.count > 0;
    return path_within(path, gate->patched.suites[suite].description->directory);
}

struct suite_run *run_of_passing(const struct gate *gate, size_t suite, const char *layer,
                                 const struct strings *tests)
{
    const struct trial *trial = &gate->trials[suite];
    struct tree tree = tree_with_layer(&gate->patched, layer);
    struct suite_run *run = suite_run_new(&tree, suite);
    struct map wanted = {0};
    strings_each(id, tests)
        map_put(&wanted, id, id);
    for (size_t i = 0; i < trial->patched.count; i++) {
        const struct run_test *test = &trial->patched.items[i];
        if (test->status == TEST_PASSED && (!tests->count || map_get(&wanted, test->id)))
            strings_add(&run->plan.only, test->id);
    }
    if (run->plan.only.count == outcome_count(&trial->patched, TEST_PASSED) &&
        !outcome_count(&trial->patched, TEST_FAILED))
        run->plan.only = (struct strings){0};
    return run;
}

static void report_left_out(struct deep *deep)
{
    struct strings lines = {0};
    size_t count = 0;
    json_each(entry, json_array_at(deep->record, "left_out"))
        if (count++ < MOST_LISTED)
            strings_add(&lines,
                        text_format("%s of %s: %s", json_text(entry, "check", ""),
                                    json_text(entry, "what", ""), json_text(entry, "why", "")));
    const char *message = text_format("--deep left out %zu part%s", count, plural(count));
    if (count)
        gate_report(deep->gate, (struct finding){.code = "deep-skipped",
                                                 .message = message,
                                                 .detail = strings_join(&lines, "\n")});
}

static void summarise(struct deep *deep, uint64_t budget_ms, uint64_t spent_ms)
{
    int caught = count_of(deep, "mutants", "killed") + count_of(deep, "mutants", "timed_out");
    int calls = count_of(deep, "replayed", "calls");
    json_set_number(deep->record, "budget_ms", (double)budget_ms);
    json_set_number(deep->record, "wall_ms", (double)spent_ms);
    json_set_text(deep->record, "summary",
                  text_format("%d of %d mutants caught, %d call%s replayed, in %.1f s of %s",
                              caught, caught + count_of(deep, "mutants", "survived"), calls,
                              plural((size_t)calls), (double)spent_ms / 1000,
                              format_duration(budget_ms)));
}

bool check_deep(struct gate *gate, struct error *err)
{
    uint64_t budget_ms = gate->request->deep_budget_ms, started_ms = monotonic_ms();
    const char *chosen =
        json_text(json_get(gate->sandbox.policy, "deep"), "budget", DEFAULT_BUDGET);
    if (!budget_ms && !parse_duration(chosen, &budget_ms, err))
        return false;
    struct deep deep = {gate, started_ms + budget_ms, json_object_at(gate->extras, "deep")};
    /* The replay can reject, so it has the first claim on the time. */
    struct strings handled = {0}, paths = gate_changed_code(gate);
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (!check_calls(&deep, i, &handled, err))
            return false;
    struct map replayed = map_of(handled);
    strings_each(path, &paths)
        if (!map_get(&replayed, path))
            deep_leave_out(&deep, DEEP_REPLAY, path, path,
                           "no Python or JavaScript suite runs it as source");
    if (!gate_rejects(gate) && !check_mutants(&deep, err))
        return false;
    report_left_out(&deep);
    summarise(&deep, budget_ms, monotonic_ms() - started_ms);
    return true;
}
