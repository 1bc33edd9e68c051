/* A function that is gone has no line left to execute. The tests vouch for its deletion if they
 * executed it on the base, and still pass. */
#include "front/gate/coverage.h"
#include "front/progress/progress.h"

static bool measure_base(struct gate *gate, const struct strings *paths,
                         struct measurements *measurements, struct error *err)
{
    progress("measuring what the tests executed of the deleted code");
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        const struct outcome *base = &gate->trials[i].base;
        if (!outcome_count(base, TEST_PASSED))
            continue;
        struct suite_run *run = suite_run_new(&gate->base, i);
        run->plan.coverage = *paths;
        if (!suite_run_all(&gate->sandbox, run, 1, err) ||
            !measure_passing_tests(gate, &gate->base, i, paths, &run->outcome, err))
            return false;
        list_push(measurements, &run->outcome);
    }
    return true;
}

/* Returns whether any tool measured the file, or should have. */
static bool judge_deletions(struct gate *gate, const struct source_file *facts,
                            const struct measurements *measurements)
{
    const char *path = facts->path;
    struct file_lines file = gather_lines(measurements, path);
    struct finding finding = {.code = "untested", .path = path};
    const char *names = missed_units(&facts->deleted_units, &file, &(int){0});
    if (file.measured && names) {
        finding.message =
            text_format("the patch deletes %s in %s, which no passing test executed", names, path);
    } else if (!file.measured && file.lost) {
        finding.code = "unchecked";
        finding.message = text_format("coverage of %s was lost: %s", path, file.lost);
    }
    if (finding.message)
        gate_report(gate, finding);
    return file.measured || file.lost;
}

bool check_deletions(struct gate *gate, struct error *err)
{
    struct strings paths = {0}, unmeasured = {0};
    list_each(facts, &gate->source.files)
        if (facts->deleted_units.count && !is_sensitive_path(facts->path))
            strings_add(&paths, facts->path);
    struct measurements *measurements = arena_new(struct measurements, 1);
    if (paths.count && !measure_base(gate, &paths, measurements, err))
        return false;
    struct map measured = map_of(paths);
    list_each(facts, &gate->source.files)
        if (map_get(&measured, facts->path) && !judge_deletions(gate, facts, measurements) &&
            !facts->units.count)
            strings_add(&unmeasured, facts->path);
    return check_unmeasured(gate, &gate->base, &unmeasured, err);
}
