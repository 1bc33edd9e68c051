#include "front/gate/look.h"

#include "common/files.h"
#include "common/path.h"
#include "front/gate/gate.h"
#include "front/setup/explain.h"

#include <stdio.h>
#include <string.h>

#define REPEATER "run-tests"
#define SHELL "command -v bash > /dev/null && exec bash --norc -i; exec sh -i"

static bool explain_suite(struct gate *gate, size_t suite, struct error *err)
{
    struct suite_run *run = suite_run_new(&gate->patched, suite);
    const struct suite_description *description = gate->patched.suites[suite].description;
    if (suite)
        putchar('\n');
    return suite_run_plan(&gate->sandbox, run, err) &&
           explain_job(&gate->sandbox, &run->job, suite_name(description), err);
}

bool gate_explain(const struct gate_request *request, struct error *err)
{
    struct gate gate;
    bool explained = gate_stage(request, &gate, err) &&
                     (gate.patched.suites || fail(err, "the patch is rejected before any test"));
    for (size_t i = 0; explained && i < gate.project.suites.count; i++)
        explained = explain_suite(&gate, i, err);
    sandbox_close(&gate.sandbox);
    return explained;
}

static bool went_worse(const struct outcome *later, const struct outcome *base)
{
    for (size_t i = 0; i < later->count; i++)
        if (later->items[i].status == TEST_FAILED &&
            outcome_status(base, later->items[i].id) != TEST_FAILED)
            return true;
    return later->facts && outcome_has_new_break(later, base);
}

/* The first that failed, or else the first that can start; NULL if the gate got to none. */
static struct suite_run *run_to_visit(const struct gate *gate, bool *is_pinned)
{
    size_t count = gate->patched.suites ? gate->project.suites.count : 0;
    for (size_t i = 0; gate->trials && i < count; i++) {
        const struct trial *trial = &gate->trials[i];
        if (went_worse(&trial->patched, &trial->base))
            return suite_run_new(&gate->patched, i);
        if ((*is_pinned = went_worse(&trial->pinned, &trial->base)))
            return suite_run_new(&trial->pinning.tree, i);
    }
    for (size_t i = 0; i < count; i++)
        if (!gate->patched.suites[i].unusable)
            return suite_run_new(&gate->patched, i);
    return NULL;
}

/* The run's own command, as a program on PATH. */
static bool add_repeater(struct sandbox *sandbox, struct job *job, struct error *err)
{
    const char *bin = NULL;
    struct buffer script = {0};
    buffer_format(&script, "#!/bin/sh\ncd %s && exec",
                  text_shell_word(path_join(sandbox->workspace, job->directory)));
    strings_each(word, &job->argv)
        buffer_format(&script, " %s", text_shell_word(word));
    buffer_add_text(&script, "\n");
    if (!sandbox_new_directory(sandbox, &bin, err))
        return false;
    strings_add(&job->exposure.ro, bin);
    strings_add(&job->exposure.path, bin);
    return file_write(path_join(bin, REPEATER), script.data, script.length, 0755, err);
}

static bool open_shell(struct gate *gate, struct error *err)
{
    bool is_pinned = false;
    struct suite_run *run = run_to_visit(gate, &is_pinned);
    struct job job = {.phase = PHASE_TEST};
    if (run) {
        run->plan.checks = run->plan.lints = true;
        if (!suite_run_plan(&gate->sandbox, run, err) ||
            !add_repeater(&gate->sandbox, &run->job, err))
            return false;
        job = run->job;
    } else {
        job.layers =
            strings_concat(&gate->subject.base_layers, strings_of(gate->subject.patch_layer));
    }
    job.argv = (struct strings){0};
    strings_add_all(&job.argv, "sh", "-c", SHELL);
    strings_add(&job.exposure.env, "PS1=(testcell) $ ");
    job.attached = job.terminal = true;
    fprintf(stderr,
            "\ntestcell: this is the patched tree%s. %sNo change is kept; Ctrl-D ends it.\n",
            is_pinned ? ", with the base's version of the tests" : "",
            run ? REPEATER " repeats the run. " : "No test ran here. ");
    return job_run(&gate->sandbox, &job, err);
}

int gate_with_shell(const struct gate_request *request, record_shower *show, const void *context)
{
    struct gate gate;
    struct error err;
    int status = show(context, judge_and_stay(request, &gate));
    fflush(stdout);
    bool has_tree = gate.subject.changes.count && !gate.subject.invalid.reason;
    if (!(has_tree ? open_shell(&gate, &err) : fail(&err, "there is no patched tree to open")))
        error_print("testcell", &err);
    sandbox_close(&gate.sandbox);
    return status;
}
