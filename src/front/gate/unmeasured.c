/* Where no coverage tool reaches a changed file, finds out at least whether the suite uses it: the
 * file is wrecked, and some test has to notice. */
#include "common/files.h"
#include "common/path.h"
#include "front/gate/successor.h"
#include "front/gate/varying.h"
#include "front/progress/progress.h"

#include <string.h>

#define MOST_WRECKED_FILES 12
#define MOST_FAILURES_BY_CHANCE 2

/* Fails when it is run, and is a syntax error to every compiler. */
static const char wreck[] = "#!/bin/sh\nexit 97\n";

static const char *language_of(const struct gate *gate, const char *path)
{
    list_each(file, &gate->source.files)
        if (text_equal(file->path, path))
            return file->language ?: "its language";
    return "its language";
}

/* A suite's own compiler takes in every such file, and a second build would tell nothing. */
static bool is_built_by_a_suite(const struct gate *gate, const char *path, const char *language)
{
    list_each(suite, &gate->project.suites)
        if (path_within(path, suite->directory) && strings_contain(&suite->compiles, language))
            return true;
    return false;
}

/* A test whose parameters come from chance has another id in each run, and has noticed nothing. */
static struct strings no_longer_passing(const struct outcome *whole, const struct outcome *wrecked)
{
    struct families before = families_of(whole), after = families_of(wrecked);
    struct strings ids = {0};
    for (size_t i = 0; i < whole->count; i++) {
        const struct run_test *test = &whole->items[i];
        enum test_status status = outcome_status(wrecked, test->id);
        if (test->status == TEST_PASSED && status != TEST_PASSED &&
            (status != TEST_ABSENT || !same_function_survives(test, &before, &after)))
            strings_add(&ids, test->id);
    }
    return ids;
}

static bool is_noticed(struct gate *gate, const struct trial *trial, const struct outcome *whole,
                       const struct tree *wrecked, bool *noticed, struct error *err)
{
    struct suite_run *run = suite_run_new(wrecked, trial->suite);
    if (!suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    if (trial->by_exit_status) {
        *noticed = run->outcome.facts->exit_code != 0;
        return true;
    }
    steady_ids(trial, &run->outcome);
    struct strings ids = no_longer_passing(whole, &run->outcome);
    *noticed = ids.count > MOST_FAILURES_BY_CHANCE;
    if (*noticed || !ids.count)
        return true;
    run = suite_run_new(wrecked, trial->suite);
    run->plan.only = selection_of(trial, &ids);
    if (!suite_run_all(&gate->sandbox, run, 1, err))
        return false;
    steady_ids(trial, &run->outcome);
    strings_each(id, &ids)
        *noticed |= outcome_status(&run->outcome, id) != TEST_PASSED;
    return true;
}

static bool is_used(struct gate *gate, const struct tree *tree, const char *path, bool *used,
                    struct error *err)
{
    const char *layer = NULL;
    progress("checking that the tests use %s", path);
    if (!sandbox_new_directory(&gate->sandbox, &layer, err) ||
        !file_write_beneath(layer, path, wreck, strlen(wreck), 0755, err))
        return false;
    struct tree wrecked = tree_with_layer(tree, layer);
    for (size_t i = 0; i < gate->project.suites.count && !*used; i++) {
        const struct trial *trial = &gate->trials[i];
        const struct outcome *whole = tree == &gate->base ? &trial->base : &trial->patched;
        if (whole->facts && !is_noticed(gate, trial, whole, &wrecked, used, err))
            return false;
    }
    return true;
}

bool check_unmeasured(struct gate *gate, const struct tree *tree, const struct strings *paths,
                      struct error *err)
{
    size_t wrecked = 0;
    strings_each(path, paths) {
        const char *language = language_of(gate, path);
        struct finding finding = {.code = "no-coverage", .path = path};
        finding.message = text_format("this suite has no coverage for %s, so the changed lines of "
                                      "%s may not have run",
                                      language, path);
        bool used = is_built_by_a_suite(gate, path, language);
        if (!used && wrecked++ >= MOST_WRECKED_FILES) {
            finding.code = "unchecked";
        } else if (!used && !is_used(gate, tree, path, &used, err)) {
            return false;
        } else if (!used) {
            finding.code = "untested";
            finding.message = text_format("the tests never run %s: they pass without it", path);
        }
        gate_report(gate, finding);
    }
    return true;
}
