/* Runs testcell-run as an ordinary user in a delegated cgroup. */
#include "common/descriptors.h"
#include "common/files.h"
#include "common/process.h"
#include "guest/guest.h"

#include <grp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The runner's descriptors. The host numbers its options to match. */
enum { REPORT_FD = 3, LISTEN_FD, DATABASE_URL_FD, RUNNER_FDS };

#define STACK_RESERVE (512 * KIB)

static pid_t runner;
static int early_signal;

void job_signal(int number)
{
    if (runner > 0)
        kill(runner, number);
    else
        early_signal = number;
}

static _Noreturn void become_runner(const struct guest_request *request, const struct stat *owner,
                                    int fds[RUNNER_FDS])
{
    struct strings argv = {0}, env = {0};
    strings_add(&argv, RUNNER);
    if (request->keep_changes)
        strings_add(&argv, "--keep-changes=" CHANGES);
    strings_extend(&argv, &request->arguments);
    strings_add_all(&env, "TMPDIR=" DISK "/tmp", "XDG_CACHE_HOME=" DISK "/tmp");
    struct error err;
    bool ready = file_write(CGROUP "/cgroup.procs", "0", 1, 0, &err) && setgroups(0, NULL) == 0 &&
                 setgid(owner->st_gid) == 0 && setuid(owner->st_uid) == 0;
    for (int i = 0; i < RUNNER_FDS; i++)
        fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, RUNNER_FDS);
    for (int i = 0; i < RUNNER_FDS; i++)
        ready = ready && dup2(fds[i], i) == i;
    signal(SIGPIPE, SIG_DFL);
    if (ready)
        execve(RUNNER, strings_vector(&argv), strings_vector(&env));
    error_set_errno(&err, "cannot start the runner");
    error_print("testcell-guest", &err);
    _exit(1);
}

/* QEMU 7.2's emulator loses the processor's flags when an instruction that stores one of them meets
 * a page fault, and the next branch may go the wrong way. After a fork, each first write is such a
 * fault. Locking our pages makes them all present and our own. */
__attribute__((noinline)) static bool forestall_page_faults(struct error *err)
{
    char stack[STACK_RESERVE];
    explicit_bzero(stack, sizeof stack);
    return mlockall(MCL_CURRENT | MCL_FUTURE) == 0 || fail_errno(err, "cannot lock the memory");
}

static bool open_streams(struct channel *channel, const struct stat *owner, bool one_output,
                         int fds[RUNNER_FDS])
{
    for (int i = 0; i <= (one_output ? STDOUT_FILENO : STDERR_FILENO); i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) < 0 || fchown(ends[0], owner->st_uid, owner->st_gid) < 0)
            return false;
        int ours = ends[i == STDIN_FILENO];
        fds[i] = ends[i != STDIN_FILENO];
        fcntl(ours, F_SETFL, O_NONBLOCK);
        *(i == STDIN_FILENO ? &channel->streams[i].sink : &channel->streams[i].source) = ours;
    }
    return !one_output || (fds[STDERR_FILENO] = fcntl(fds[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0)) >= 0;
}

static int take_listener(int socket)
{
    int listener = descriptor_receive(socket);
    write_all(socket, "", 1);
    return listener;
}

static unsigned free_stream(const struct channel *channel)
{
    for (unsigned i = FIRST_CONNECTION; i < CHANNEL_STREAMS; i++)
        if (stream_is_free(&channel->streams[i]))
            return i;
    return 0;
}

static void accept_connection(struct channel *channel, int listener)
{
    unsigned stream = free_stream(channel);
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0)
        return;
    channel_connect(channel, stream, connection);
    channel_send(channel, FRAME_CONNECT, stream, NULL, 0);
}

static bool relay(struct channel *channel, int listener, struct error *err)
{
    SCOPED_FD running = (int)syscall(SYS_pidfd_open, runner, 0);
    while (running >= 0 || !stream_is_free(&channel->streams[STDOUT_FILENO]) ||
           !stream_is_free(&channel->streams[STDERR_FILENO])) {
        struct pollfd others[] = {{running, POLLIN, 0},
                                  {free_stream(channel) ? listener : -1, POLLIN, 0}};
        if (!channel_step(channel, others, -1, err))
            return false;
        if (others[0].revents)
            close_fd(&running);
        if (others[1].revents)
            accept_connection(channel, listener);
    }
    return true;
}

bool job_supervise(struct channel *channel, const struct guest_request *request,
                   const struct stat *owner, struct buffer *report, struct error *err)
{
    const char *url = request->database_url ?: "";
    int fds[RUNNER_FDS], sockets[2];
    if (!open_streams(channel, owner, request->one_output, fds) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
        return fail_errno(err, "cannot create the runner's streams");
    fds[REPORT_FD] = memory_file("", 0);
    fds[LISTEN_FD] = sockets[1];
    fds[DATABASE_URL_FD] = memory_file(url, strlen(url));
    runner = fork();
    if (runner == 0)
        become_runner(request, owner, fds);
    if (runner < 0)
        return fail_errno(err, "cannot start the runner");
    if (!forestall_page_faults(err))
        return false;
    for (int i = 0; i < RUNNER_FDS; i++)
        if (i != REPORT_FD)
            close(fds[i]);
    if (early_signal)
        job_signal(early_signal);
    channel_send(channel, FRAME_STARTED, 0, NULL, 0);
    if (!relay(channel, request->listen ? take_listener(sockets[0]) : -1, err))
        return false;
    int status = process_wait(runner);
    lseek(fds[REPORT_FD], 0, SEEK_SET);
    return buffer_read(report, fds[REPORT_FD], "the report", err) &&
           (report->length || fail(err, "the runner ended with status %d and no report", status));
}
