/* testcell run: one command in the sandbox, with the toolchain that it needs. */
#include "common/files.h"
#include "front/cli/command.h"
#include "front/sandbox/backend.h"
#include "front/setup/explain.h"
#include "front/setup/setup.h"
#include "front/toolchains/toolchain.h"
#include "front/toolchains/trust.h"

#include <string.h>

struct values {
    struct sandbox_options sandbox;
    bool tty;
};

static const struct option_spec specs[] = {
    {"tty", NULL, OPTION_FLAG, offsetof(struct values, tty),
     "give the command a terminal of its own", NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0},
    {explain_option_specs, offsetof(struct values, sandbox)},
    SANDBOX_OPTION_GROUPS(offsetof(struct values, sandbox)),
    {0},
};

/* It is appended, since the file was emptied at the start and may be our own standard output. */
static bool write_report(const char *path, struct run_report report, const struct backend *backend,
                         struct error *err)
{
    cJSON *shown = run_report_write(&report);
    if (backend) {
        json_set_text(shown, "backend", backend->name);
        json_set_bool(shown, "isolated", backend->isolated);
    }
    const char *text = text_format("%s\n", json_print(shown));
    SCOPED_FD fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return (fd >= 0 && write_all(fd, text, strlen(text))) ||
           fail_errno(err, "cannot write %s", path);
}

static int refuse(void *values, const struct error *err)
{
    const struct sandbox_options *options = &((struct values *)values)->sandbox;
    error_print("testcell", err);
    struct error ignored;
    if (options->run.report && file_write(options->run.report, "", 0, 0666, &ignored))
        write_report(options->run.report, setup_failure_report(err), NULL, &ignored);
    return EXIT_SETUP_FAILED;
}

static bool run_attached(struct sandbox *sandbox, struct job *job, struct error *err)
{
    struct strings words = command_words(&job->argv);
    toolchains_trust(sandbox, &(struct strings){job->argv.items, 1});
    job->phase = text_equal(sandbox->options.network.mode, "install") ? PHASE_INSTALL : PHASE_TEST;
    return toolchains_expose(sandbox, &words, NULL, &job->exposure, NULL, NULL, err) &&
           (sandbox->options.explaining ? explain_job(sandbox, job, job->argv.items[0], err)
                                        : job_run(sandbox, job, err));
}

static int run(void *values, const struct strings *operands)
{
    const struct sandbox_options *options = &((struct values *)values)->sandbox;
    const char *report = options->explaining ? NULL : options->run.report;
    struct job job = {.argv = *operands,
                      .attached = true,
                      .terminal = ((struct values *)values)->tty,
                      .keep_changes = options->run.keep_changes};
    struct sandbox sandbox = {0};
    struct error err;
    /* Emptied first: a bad path should cost no run, and an old report should not pass for ours. */
    bool ran =
        (operands->count || fail(&err, "name a command, as in: testcell run -- make test")) &&
        (!report || file_write(report, "", 0, 0666, &err)) &&
        sandbox_open(&sandbox, options, NULL, &err) && run_attached(&sandbox, &job, &err);
    sandbox_close(&sandbox);
    if (ran && options->explaining)
        return 0;
    if (!job.report.outcome)
        return refuse(values, &err);
    /* Where there is a report, the runner has explained any failure. */
    if (report && !write_report(report, job.report, sandbox.backend, &err)) {
        error_print("testcell", &err);
        return EXIT_SETUP_FAILED;
    }
    return ran ? job.status : EXIT_SETUP_FAILED;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- COMMAND [ARG]...",
    .summary = "Run one command in the sandbox",
    .groups = groups,
    .values_size = sizeof(struct values),
    .operands_end_options = true,
    .run = run,
    .refuse = refuse,
};
