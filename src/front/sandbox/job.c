/* A job becomes a launch for the backend, and the backend's report becomes the job's result. */
#include "common/files.h"
#include "common/path.h"
#include "front/sandbox/backend.h"
#include "front/sandbox/running.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LARGEST_REPORT MIB
/* A file system may refuse a write while it still has a few blocks. */
#define LEAST_ROOM (64 * KIB)

/* The operator's limits are sized for the tests. These leave room to check out a large project. */
static const struct limits inspector_limits = {.memory = 4 * GIB,
                                               .pids = 256,
                                               .file_size = 4 * GIB,
                                               .disk = 8 * GIB,
                                               .max_output = LARGEST_REPLY,
                                               .timeout_ms = 10 * 60 * 1000};

void exposure_add(struct exposure *exposure, const struct exposure *more)
{
    strings_extend(&exposure->ro, &more->ro);
    strings_extend(&exposure->env, &more->env);
    strings_extend(&exposure->path, &more->path);
    exposure->ro = strings_distinct(exposure->ro);
    exposure->path = strings_distinct(exposure->path);
}

bool sandbox_new_directory(struct sandbox *sandbox, const char **path, struct error *err)
{
    char *made = text_format("%s/XXXXXX", sandbox->scratch);
    *path = made;
    /* The job's user may not be ours; the scratch space above it is private. */
    return (mkdtemp(made) && chmod(made, 0755) == 0) ||
           fail_errno(err, "cannot create a directory in %s", sandbox->scratch);
}

bool sandbox_has_room(const struct sandbox *sandbox, struct error *err)
{
    struct statvfs disk;
    if (!sandbox->scratch || statvfs(sandbox->scratch, &disk) < 0)
        return true;
    uint64_t room = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    return ((!disk.f_blocks || room >= LEAST_ROOM) && (!disk.f_files || disk.f_ffree)) ||
           fail(err, "the disk that holds %s is full; free some space, or set TMPDIR to another",
                path_parent(sandbox->scratch));
}

bool sandbox_offers_terminal(const struct sandbox *sandbox, struct error *err)
{
    return sandbox->backend->has_terminal ||
           fail(err, "the %s backend has no terminal to give; use --backend namespace",
                sandbox->backend->name);
}

static struct launch plan_launch(const struct sandbox *sandbox, const struct job *job)
{
    const struct run_options *chosen = &sandbox->options.run;
    const struct network_link *link = &job->state->link;
    bool inspecting = job->phase == PHASE_INSPECT;
    struct exposure exposure = {0};
    /* Not for an install, which could send them out. */
    if (job->phase == PHASE_TEST || job->phase == PHASE_PROBE)
        exposure_add(&exposure, &sandbox->host_packages);
    exposure_add(&exposure, &(struct exposure){.ro = chosen->ro,
                                               .env = inspecting ? exposure.env : chosen->env});
    exposure_add(&exposure, &sandbox->links);
    exposure_add(&exposure, &job->exposure);
    exposure_add(&exposure, &(struct exposure){.ro = link->ro, .env = link->env});
    struct launch launch = {
        .run = {.workspace = sandbox->workspace,
                .keep_changes = job->keep_changes,
                .ro = exposure.ro,
                .rootfs = inspecting && chosen->rootfs ? "/" : chosen->rootfs,
                .alias = chosen->alias,
                .env = exposure.env,
                .policy = chosen->policy,
                .limits = inspecting ? inspector_limits : sandbox->limits},
        .driver = {.directory = job->directory,
                   .collect = job->collect,
                   .workspace_copy = sandbox->workspace_copy,
                   .tty = job->terminal,
                   .hide = sandbox->hide,
                   .show = sandbox->show,
                   .path = exposure.path,
                   .report_fd = (uint64_t)job->state->report_fd,
                   .database_url_fd = (uint64_t)link->database_url_fd,
                   .listen_port = link->port,
                   .listen_fd = (uint64_t)link->listener_socket},
        .argv = job->argv,
        .inspecting = inspecting,
        .own_group = !job->attached,
    };
    strings_extend(&launch.run.layers, &chosen->layers);
    strings_extend(&launch.run.layers, &job->layers);
    if (job->timeout_ms && job->timeout_ms < launch.run.limits.timeout_ms)
        launch.run.limits.timeout_ms = job->timeout_ms;
    return launch;
}

/* The inspector needs none, and another userland has its own. */
static bool add_etc(struct sandbox *sandbox, struct launch *launch, struct error *err)
{
    struct sandbox_state *state = sandbox->state;
    if (launch->inspecting || !sandbox->backend->isolated ||
        !text_equal(launch->run.rootfs ?: "/", "/"))
        return true;
    if (!state->etc && !state->etc_find(sandbox, &state->etc, err))
        return false;
    launch->driver.etc = state->etc;
    return true;
}

/* Readable by whichever user a later job runs as; the scratch space above it is private. */
static int create_output(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd >= 0 && fchmod(fd, 0644) < 0)
        close_fd(&fd);
    return fd;
}

static bool launch_job(struct sandbox *sandbox, struct job *job, struct error *err)
{
    struct launch launch = plan_launch(sandbox, job);
    if (!add_etc(sandbox, &launch, err))
        return false;
    if (job->attached)
        return sandbox->backend->start(sandbox, &launch, &job->pid, err);
    const char *directory = NULL;
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    job->stdout_path = path_join(directory, "stdout");
    job->stderr_path = path_join(directory, "stderr");
    SCOPED_FD input = open(job->stdin_path ? job->stdin_path : "/dev/null", O_RDONLY | O_CLOEXEC);
    SCOPED_FD output = create_output(job->stdout_path);
    SCOPED_FD errors = create_output(job->stderr_path);
    if (input < 0 || output < 0 || errors < 0)
        return fail_errno(err, "cannot open a job's streams in %s", directory);
    launch.stdin_fd = input;
    launch.stdout_fd = output;
    launch.stderr_fd = errors;
    return sandbox->backend->start(sandbox, &launch, &job->pid, err);
}

static void close_if_given(int *fd)
{
    if (*fd > 0)
        close(*fd);
    *fd = 0;
}

static void release(struct job_state *state)
{
    state->sandbox->state->network_detach(state->sandbox, &state->link);
    close_fd(&state->report_fd);
}

bool job_plan(struct sandbox *sandbox, const struct job *job, struct run_plan *plan,
              struct error *err)
{
    struct job unstarted = *job;
    unstarted.state = &(struct job_state){0};
    unstarted.keep_changes = NULL;
    struct launch launch = plan_launch(sandbox, &unstarted);
    launch.driver.print_plan = true;
    const char *runner = NULL;
    if (!add_etc(sandbox, &launch, err) || !program_path("testcell-run", &runner, err))
        return false;
    struct spawn spawn = {0};
    struct captured printed;
    strings_add(&spawn.argv, runner);
    launch_arguments(&launch, &spawn);
    if (!process_capture(spawn, NULL, LARGEST_REPLY, &printed, err))
        return false;
    if (printed.status != 0)
        return fail(err, "%s",
                    text_trim(text_substitute(buffer_text(&printed.errors), "testcell-run: ", "")));
    return run_plan_read(buffer_text(&printed.out), printed.out.length, plan, err);
}

bool job_start(struct sandbox *sandbox, struct job *job, struct error *err)
{
    if (sandbox->options.explaining && job->phase != PHASE_INSPECT)
        return fail(err, "--explain would have to run %s", job->argv.items[0]);
    if (job->terminal && !sandbox_offers_terminal(sandbox, err))
        return false;
    struct job_state *state = arena_new(struct job_state, 1);
    *state = (struct job_state){
        .sandbox = sandbox, .attached = job->attached, .report_fd = memory_file("", 0)};
    job->state = state;
    job->report = (struct run_report){0};
    state->has_modes = job->terminal && tcgetattr(STDIN_FILENO, &state->modes) == 0;
    bool started = (state->report_fd >= 0 || fail_errno(err, "cannot create a job's report")) &&
                   sandbox->state->network_attach(sandbox, job, &state->link, err) &&
                   launch_job(sandbox, job, err);
    close_if_given(&state->link.listener_socket);
    close_if_given(&state->link.database_url_fd);
    if (!started) {
        release(state);
        job->state = NULL;
        job->pid = 0;
        return false;
    }
    state->pid = job->pid;
    running_add(state);
    return true;
}

const char *job_last_words(const struct job *job)
{
    struct buffer errors = {0};
    struct error ignored;
    if (job->stderr_path)
        file_read(job->stderr_path, MIB, &errors, &ignored);
    const char *words = text_trim(text_shorten(text_last_lines(buffer_text(&errors), 3), 600));
    return *words ? text_format(": %s", words) : "";
}

static bool read_report(int fd, struct job *job, struct error *err)
{
    struct buffer text = {.limit = LARGEST_REPORT};
    if (lseek(fd, 0, SEEK_SET) < 0 || !buffer_read(&text, fd, "the report", err) ||
        !run_report_read(buffer_text(&text), text.length, &job->report, err)) {
        job->report = (struct run_report){0};
        return fail(err, "the sandbox ended with status %d and no report%s", job->status,
                    job_last_words(job));
    }
    return true;
}

bool job_wait(struct sandbox *sandbox, struct job *job, struct error *err)
{
    if (!job->state)
        return fail(err, "a job that is not running was waited for");
    job->status = running_wait(job->state);
    bool reported = read_report(job->state->report_fd, job, err);
    /* A runner that was killed could not restore them. */
    if (!reported && job->state->has_modes)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &job->state->modes);
    release(job->state);
    job->state = NULL;
    job->pid = 0;
    /* Output that found no room is lost, and the job cannot be judged by the rest. */
    if ((!job->attached && !sandbox_has_room(sandbox, err)) || !reported)
        return false;
    if (text_equal(job->report.outcome, "setup-failed"))
        return fail(err, "%s", job->report.error ?: "the sandbox could not be built");
    if (job->phase == PHASE_TEST) {
        sandbox->state->enforcement = job->report.enforcement;
        sandbox->state->gaps = job->report.gaps;
    }
    return true;
}

bool job_run(struct sandbox *sandbox, struct job *job, struct error *err)
{
    return job_start(sandbox, job, err) && job_wait(sandbox, job, err);
}

void job_cancel(struct sandbox *sandbox, struct job *job)
{
    (void)sandbox;
    if (!job->state)
        return;
    job->status = running_stop(job->state);
    release(job->state);
    job->state = NULL;
    job->pid = 0;
}

void jobs_cancel_all(struct sandbox *sandbox)
{
    for (struct job_state *state = NULL; (state = running_any(sandbox));) {
        running_stop(state);
        release(state);
    }
}

struct run_report setup_failure_report(const struct error *err)
{
    return (struct run_report){.schema = RUN_REPORT_SCHEMA,
                               .outcome = "setup-failed",
                               .exit_code = EXIT_SETUP_FAILED,
                               .error = text_format("%s", err->message)};
}
