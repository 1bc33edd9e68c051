#include "common/process.h"

#include "common/files.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_SPARE_FD 16
#define FALLBACK_FD_LIMIT 65536

/* By way of high numbers, so that no descriptor is overwritten before it has been moved. */
static bool arrange_descriptors(const struct spawn *spawn)
{
    int sources[3 + COUNT_OF(spawn->extra_fds)] = {spawn->stdin_fd, spawn->stdout_fd,
                                                   spawn->stderr_fd};
    int count = 3 + (int)spawn->extra_count;
    for (int i = 3; i < count; i++)
        sources[i] = spawn->extra_fds[i - 3];
    for (int i = 0; i < count; i++)
        if (sources[i] > 0 && (sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, FIRST_SPARE_FD)) < 0)
            return false;
    for (int i = 0; i < count; i++)
        if (sources[i] > 0 && dup2(sources[i], i) < 0)
            return false;
    if (close_range((unsigned)count, ~0U, CLOSE_RANGE_CLOEXEC) < 0)
        for (int fd = count; fd < FALLBACK_FD_LIMIT; fd++)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    return true;
}

static _Noreturn void become(const struct spawn *spawn, pid_t parent, int failure_fd)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    failure_fd = fcntl(failure_fd, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
    char **argv = strings_vector(&spawn->argv);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        (!spawn->own_group || setpgid(0, 0) == 0) && arrange_descriptors(spawn) &&
        (!spawn->directory || chdir(spawn->directory) == 0))
        execvpe(argv[0], argv, spawn->env ? strings_vector(spawn->env) : environ);
    int number = errno;
    write_all(failure_fd, &number, sizeof number);
    _exit(127);
}

bool process_start(const struct spawn *spawn, pid_t *pid, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot create a pipe");
    SCOPED_FD failure = ends[0];
    pid_t parent = getpid();
    *pid = fork();
    if (*pid == 0)
        become(spawn, parent, ends[1]);
    close_fd(&ends[1]);
    if (*pid < 0)
        return fail_errno(err, "cannot start %s", spawn->argv.items[0]);
    int number = 0;
    if (TEMP_FAILURE_RETRY(read(failure, &number, sizeof number)) <= 0)
        return true;
    process_wait(*pid);
    errno = number;
    return fail_errno(err, "cannot run %s", spawn->argv.items[0]);
}

int process_wait(pid_t pid)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int memory_file(const void *bytes, size_t length)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd >= 0 && (!write_all(fd, bytes, length) || lseek(fd, 0, SEEK_SET) < 0))
        close_fd(&fd);
    return fd;
}

static bool drain(int out_fd, int errors_fd, struct captured *result)
{
    struct pollfd streams[] = {{out_fd, POLLIN, 0}, {errors_fd, POLLIN, 0}};
    struct buffer *buffers[] = {&result->out, &result->errors};
    while ((streams[0].fd >= 0 || streams[1].fd >= 0) && !result->out.overflowed) {
        if (TEMP_FAILURE_RETRY(poll(streams, 2, -1)) < 0)
            return false;
        for (size_t i = 0; i < 2; i++) {
            if (!streams[i].revents)
                continue;
            char chunk[32 * KIB];
            ssize_t got = TEMP_FAILURE_RETRY(read(streams[i].fd, chunk, sizeof chunk));
            if (got > 0)
                buffer_add(buffers[i], chunk, (size_t)got);
            else
                streams[i].fd = -1;
        }
    }
    return !result->out.overflowed;
}

bool process_capture(struct spawn spawn, const struct buffer *input, size_t limit,
                     struct captured *result, struct error *err)
{
    *result = (struct captured){.out.limit = limit, .errors.limit = limit};
    buffer_text(&result->out);
    buffer_text(&result->errors);
    int out[2] = {-1, -1}, errors[2] = {-1, -1};
    SCOPED_FD input_fd = memory_file(input ? input->data : "", input ? input->length : 0);
    bool ready = input_fd >= 0 && pipe2(out, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0;
    SCOPED_FD out_fd = out[0];
    SCOPED_FD errors_fd = errors[0];
    spawn.stdin_fd = input_fd;
    spawn.stdout_fd = out[1];
    spawn.stderr_fd = errors[1];
    pid_t pid = 0;
    bool started =
        ready ? process_start(&spawn, &pid, err) : fail_errno(err, "cannot create a pipe");
    close_fd(&out[1]);
    close_fd(&errors[1]);
    if (!started)
        return false;
    bool drained = drain(out_fd, errors_fd, result);
    if (!drained)
        kill(pid, SIGKILL);
    result->status = process_wait(pid);
    if (!drained)
        error_set(err, EFBIG, "%s printed more than %zu bytes", spawn.argv.items[0], limit);
    return drained;
}

size_t processor_count(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0
               ? (size_t)CPU_COUNT(&processors)
               : 1;
}
