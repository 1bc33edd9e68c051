/* Where no coverage tool reaches a changed file, finds out at least whether the suite uses it: the
 * file is wrecked, and some test has to notice. */
#include "common/files.h"
#include "common/path.h"
#include "front/gate/gate.h"
#include "front/report/progress.h"

#include <string.h>

#define MOST_WRECKED_FILES 12

/* Fails when it is run, and is a syntax error to every compiler. */
static const char wreck[] = "#!/bin/sh\nexit 97\n";

static const char *language_of(const struct gate *gate, const char *path)
{
    json_each(file, json_get(gate->source, "files"))
        if (text_equal(json_text(file, "path", ""), path))
            return json_text(file, "language", "its language");
    return "its language";
}

/* A suite's own compiler takes in every such file, and a second build would tell nothing. */
static bool is_built_by_a_suite(const struct gate *gate, const char *path, const char *language)
{
    static const char *const builders[] = {"cargo rust", "go go", "ctest c", "ctest cpp", NULL};
    json_each(suite, gate->project.suites)
        if (path_within(path, json_text(suite, "directory", ".")) &&
            text_in(text_format("%s %s", json_text(suite, "framework", ""), language), builders))
            return true;
    return false;
}

static bool noticed(const struct trial *trial, const struct outcome *whole,
                    const struct outcome *wrecked)
{
    if (trial->by_exit_status)
        return json_int(wrecked->facts, "exit_code", -1) != 0;
    for (size_t i = 0; i < whole->count; i++) {
        const struct test *test = &whole->items[i];
        if (test->status == TEST_PASSED && outcome_status(wrecked, test->id) != TEST_PASSED)
            return true;
    }
    return false;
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
    for (size_t i = 0; i < gate->project.suite_count && !*used; i++) {
        const struct trial *trial = &gate->trials[i];
        const struct outcome *whole = tree == &gate->base ? &trial->base : &trial->patched;
        if (!whole->facts)
            continue;
        struct suite_run *run = suite_run_new(&wrecked, i);
        if (!suite_run_all(&gate->sandbox, run, 1, err))
            return false;
        *used = noticed(trial, whole, &run->outcome);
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
