/* testcell-run: runs one command in the sandbox, and reports what happened. */
#include "common/files.h"
#include "common/path.h"
#include "common/version.h"
#include "runner/outside/run.h"
#include "runner/shared/terminal.h"
#include "runner/shared/tree_copy.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "testcell-run"

static const struct option_spec own_specs[] = {
    {"version", NULL, OPTION_FLAG, offsetof(struct options, version), "print the version", NULL},
    {0},
};

static const struct option_group groups[] = {
    {run_option_specs, offsetof(struct options, run)},
    {driver_option_specs, offsetof(struct options, driver)},
    {own_specs, 0},
    {0},
};

static void prepare_process(void)
{
    /* A closed stream's number must not go to one of our own descriptors. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            _exit(EXIT_SETUP_FAILED);
    /* A stopped supervisor would enforce nothing, so job control does not stop it. */
    static const int ignored[] = {SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

/* Before the run, so that it is not spent on a report that cannot be written. */
static bool open_reports(const struct options *options, int fds[2], struct error *err)
{
    const char *path = options->run.report;
    uint64_t given = options->driver.report_fd;
    if (given && (given > INT_MAX || fcntl((int)given, F_GETFD) < 0))
        return fail(err, "--report-fd: not an open descriptor");
    fds[0] = given ? (int)given : -1;
    fds[1] = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666) : -1;
    return !path || fds[1] >= 0 || fail_errno(err, "--report %s", path);
}

static void save_results(struct run *run)
{
    const struct plan *plan = run->plan;
    const char *upper = run->disk_directory ? path_join(run->disk_directory, "upper") : "upper";
    const char *sources[] = {"collect", upper}, *targets[] = {plan->collect, plan->keep_changes};
    struct tree_copy copy = {.budget = plan->limits.disk};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct error err;
        copy.as_layer = sources[i] == upper;
        if (!targets[i] || tree_copy(&copy, run->scratch_fd, sources[i], targets[i], &err))
            continue;
        run->outcome = err.number == EDQUOT ? OUTCOME_DISK : OUTCOME_SETUP_FAILED;
        error_set(&run->error, 0, "%s is incomplete: %s", targets[i],
                  err.number == EDQUOT
                      ? "the files are nested too deeply, or exceed the disk limit with holes and "
                        "hard links counted in full; --disk raises it"
                      : strerror(err.number));
        return;
    }
}

static void execute(struct run *run, char **own_argv)
{
    sigset_t signals;
    supervised_signals(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    struct error err;
    if (!launch(run, own_argv, &err)) {
        run->outcome = OUTCOME_SETUP_FAILED;
        run->error = err;
    }
    if (run->init > 0)
        supervise(run);
    bool ran = run->outcome != OUTCOME_SETUP_FAILED && run->scratch_fd >= 0;
    if (ran)
        save_results(run);
    janitor_finish(run);
    /* From here a stalled reader can hold us, and nothing is left that a signal could orphan. */
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    if (ran)
        streams_finish(&run->streams);
    terminal_release(run->outcome != OUTCOME_EXITED);
}

static int conclude(const struct run *run, const int report_fds[2])
{
    const char *message = run_message(run);
    if (message)
        fprintf(stderr, PROGRAM ": %s\n", text_printable(message));
    for (size_t i = 0; i < 2; i++) {
        const char *report =
            report_fds[i] < 0 ? NULL : text_format("%s\n", json_print(run_report(run)));
        if (report && !write_all(report_fds[i], report, strlen(report))) {
            perror(PROGRAM ": cannot write the report");
            return EXIT_SETUP_FAILED;
        }
    }
    return run_exit_status(run);
}

int main(int argc, char **argv)
{
    prepare_process();
    /* Copies, because init wipes the originals. */
    struct strings arguments = {0};
    for (int i = 1; i < argc; i++)
        strings_add(&arguments, text_format("%s", argv[i]));
    struct options options = {0};
    struct command_line line;
    struct plan plan;
    struct run run = {
        .plan = &plan, .janitor_socket = -1, .proc_fd = -1, .scratch_fd = -1, .terminal = -1};
    struct error err;
    bool parsed = options_parse(groups, &options, &arguments, true, &line, &err);
    if (parsed && (line.help || options.version)) {
        if (line.help)
            printf("Usage: " PROGRAM " [OPTION]... -- COMMAND [ARG]...\n\n"
                   "Runs one command in a sandbox, and reports what happened.\n\n%s",
                   options_help(groups));
        else
            puts(PROGRAM " " TESTCELL_VERSION);
        return fflush(stdout) == 0 ? 0 : EXIT_SETUP_FAILED;
    }
    int report_fds[] = {-1, -1};
    if (open_reports(&options, report_fds, &err) && parsed &&
        plan_build(&options, &line.operands, &plan, &err)) {
        if (options.driver.print_plan)
            return puts(json_print(plan_describe(&plan))) < 0 || fflush(stdout) ? EXIT_SETUP_FAILED
                                                                                : 0;
        execute(&run, argv);
    } else {
        run.outcome = OUTCOME_SETUP_FAILED;
        run.error = err;
    }
    return conclude(&run, report_fds);
}
