#include "front/backends/supervisor.h"

#include "common/descriptors.h"
#include "common/files.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* There is no exec to close the pipes and locks that belong to the front end. */
static bool keep_own_descriptors(const struct launch *launch, struct error *err)
{
    const int streams[] = {launch->stdin_fd, launch->stdout_fd, launch->stderr_fd};
    for (int i = 0; i < 3; i++)
        if (streams[i] && dup2(streams[i], i) < 0)
            return fail_errno(err, "cannot connect the job's streams");
    struct strings names;
    if (!directory_names(AT_FDCWD, "/proc/self/fd", &names, err))
        return false;
    strings_each(name, &names) {
        uint64_t fd = strtoull(name, NULL, 10);
        if (fd > STDERR_FILENO && fd != launch->driver.report_fd &&
            fd != launch->driver.listen_fd && fd != launch->driver.database_url_fd)
            close((int)fd);
    }
    return true;
}

static bool prepare(struct supervision *supervision, const sigset_t *signals, pid_t parent,
                    struct error *err)
{
    if (prctl(PR_SET_PDEATHSIG, SIGNAL_ORPHANED) < 0 || getppid() != parent)
        _exit(EXIT_SETUP_FAILED);
    if (supervision->launch.own_group)
        setpgid(0, 0);
    if (!keep_own_descriptors(&supervision->launch, err))
        return false;
    supervision->signals = signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (supervision->signals < 0)
        return fail_errno(err, "cannot watch for signals");
    return sandbox_new_directory(supervision->sandbox, &supervision->directory, err);
}

static _Noreturn void finish(const struct supervision *supervision, bool worked, struct error *err)
{
    struct run_report report = worked ? supervision->report : setup_failure_report(err);
    if (!worked)
        error_print("testcell", err);
    if (supervision->directory)
        remove_tree(AT_FDCWD, supervision->directory, err);
    const char *text = json_print_exact(run_report_write(&report));
    write_all((int)supervision->launch.driver.report_fd, text, strlen(text));
    _exit(report.exit_code);
}

bool supervisor_start(struct sandbox *sandbox, const struct launch *launch, supervise *work,
                      pid_t *pid, struct error *err)
{
    const int watched[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGNAL_ORPHANED};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t parent = getpid();
    *pid = fork();
    if (*pid == 0) {
        struct supervision supervision = {sandbox, *launch, .report.schema = RUN_REPORT_SCHEMA};
        finish(&supervision,
               prepare(&supervision, &signals, parent, err) && work(&supervision, err), err);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return *pid > 0 || fail_errno(err, "cannot start a process");
}

int supervisor_signal(const struct supervision *supervision)
{
    struct signalfd_siginfo info;
    return read(supervision->signals, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

bool supervisor_must_end(const struct supervision *supervision, int signal_number)
{
    return signal_number == SIGNAL_ORPHANED ||
           (signal_number == SIGTERM && supervision->launch.own_group);
}

bool supervisor_hand_over(const struct supervision *supervision, int listener, struct error *err)
{
    int helper = (int)supervision->launch.driver.listen_fd;
    char byte = 0;
    return (descriptor_send(helper, listener) && read(helper, &byte, 1) == 1) ||
           fail_errno(err, "the network helper did not take the listener");
}

bool empty_directory(const char *path, const char **resolved, struct error *err)
{
    struct strings names;
    if (!make_directories(path, 0755, err) || !directory_names(AT_FDCWD, path, &names, err))
        return false;
    if (names.count)
        return fail(err, "%s is not empty; name a new directory for the changes", path);
    *resolved = resolved_path(path);
    return *resolved || fail_errno(err, "cannot use %s", path);
}
