#include "runner/outside/streams.h"

#include "common/files.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

/* The end of the output waits in our memory. */
#define LARGEST_TAIL (256 * KIB)
#define LONGEST_BLOCK_US 20000

static size_t smaller(uint64_t a, uint64_t b)
{
    return (size_t)(a < b ? a : b);
}

static bool open_output(struct stream *stream, int to, uint64_t max_output, int *inner_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    size_t tail_size = smaller((max_output + 1) / 2, LARGEST_TAIL);
    *stream = (struct stream){
        .from = ends[0], .to = to, .head_size = max_output - tail_size, .tail_size = tail_size};
    *inner_end = ends[1];
    return fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

bool streams_open(struct streams *streams, uint64_t max_output, int inner_ends[STREAM_COUNT],
                  struct error *err)
{
    int input[2];
    if (pipe2(input, O_CLOEXEC) < 0 || fcntl(input[1], F_SETFL, O_NONBLOCK) < 0 ||
        !open_output(&streams->items[1], STDOUT_FILENO, max_output, &inner_ends[1]))
        return fail_errno(err, "cannot create a pipe");
    streams->items[0] =
        (struct stream){.from = STDIN_FILENO, .to = input[1], .head_size = UINT64_MAX};
    streams->input_pipe = inner_ends[0] = input[0];
    /* Two pipes to one terminal or log would lose the order of the lines. */
    streams->items[2].from = -1;
    bool opened = same_file(STDOUT_FILENO, STDERR_FILENO)
                      ? (inner_ends[2] = fcntl(inner_ends[1], F_DUPFD_CLOEXEC, 0)) >= 0
                      : open_output(&streams->items[2], STDERR_FILENO, max_output, &inner_ends[2]);
    return opened || fail_errno(err, "cannot create a pipe");
}

void streams_hold_input(struct streams *streams)
{
    streams->items[0].from = -1;
}

void streams_use_terminal(struct streams *streams, int terminal)
{
    streams->items[0].from = STDIN_FILENO;
    streams->items[0].to = fcntl(terminal, F_DUPFD_CLOEXEC, 0);
    streams->items[1].from = fcntl(terminal, F_DUPFD_CLOEXEC, 0);
    /* A screen keeps nothing, and would seem frozen past the limit. */
    if (isatty(STDOUT_FILENO))
        streams->items[1].head_size = UINT64_MAX - streams->items[1].tail_size;
}

/* Closing our end of the pipe tells the command: the end of input, or SIGPIPE. A terminal takes
 * Ctrl-D instead, and one more after an unfinished line. */
static void end(struct stream *stream)
{
    if (stream->from == STDIN_FILENO && isatty(stream->to))
        write_all(stream->to, "\4\4", 2);
    close_fd(stream->from == STDIN_FILENO ? &stream->to : &stream->from);
    stream->from = -1;
    stream->pending_length = 0;
}

/* False if there was nothing to read. */
static bool take(struct stream *stream)
{
    ssize_t got = 0;
    if (stream->total < stream->head_size) {
        got = read(stream->from, stream->chunk,
                   smaller(sizeof stream->chunk, stream->head_size - stream->total));
        stream->pending = stream->chunk;
        stream->pending_length = got > 0 ? (size_t)got : 0;
    } else {
        size_t at = (stream->total - stream->head_size) % stream->tail_size;
        if (!stream->tail)
            stream->tail = arena_alloc(stream->tail_size, 1);
        got = read(stream->from, stream->tail + at, stream->tail_size - at);
    }
    if (got > 0)
        stream->total += (uint64_t)got;
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        end(stream);
    return got > 0;
}

/* No more than poll has promised room for in a pipe. */
static void give(struct stream *stream)
{
    ssize_t wrote = write(stream->to, stream->pending, smaller(stream->pending_length, PIPE_BUF));
    if (wrote >= 0) {
        stream->pending += wrote;
        stream->pending_length -= (size_t)wrote;
    } else if (errno != EAGAIN && errno != EINTR) {
        end(stream);
    }
}

void streams_prepare(const struct streams *streams, struct pollfd events[STREAM_COUNT])
{
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        const struct stream *stream = &streams->items[i];
        events[i] = stream->pending_length ? (struct pollfd){stream->to, POLLOUT, 0}
                                           : (struct pollfd){stream->from, POLLIN, 0};
    }
}

static void interrupt(int number)
{
    (void)number;
}

/* The caller's streams can block whatever poll says: a terminal has less room than a pipe, and
 * another reader may take the input. Neither may stall the limits. */
static void interrupt_every(suseconds_t microseconds)
{
    static bool handled;
    if (!handled) {
        sigset_t alarm;
        sigemptyset(&alarm);
        sigaddset(&alarm, SIGALRM);
        handled = sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL) == 0 &&
                  sigprocmask(SIG_UNBLOCK, &alarm, NULL) == 0;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

void streams_advance(struct streams *streams, const struct pollfd events[STREAM_COUNT])
{
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        if (!events[i].revents)
            continue;
        interrupt_every(LONGEST_BLOCK_US);
        if (streams->items[i].pending_length)
            give(&streams->items[i]);
        else
            take(&streams->items[i]);
        interrupt_every(0);
    }
}

uint64_t stream_dropped(const struct stream *stream)
{
    uint64_t kept = stream->head_size + stream->tail_size;
    return stream->total > kept ? stream->total - kept : 0;
}

static void flush(struct stream *stream, const char *bytes, size_t length)
{
    stream->pending = bytes;
    stream->pending_length = length;
    while (stream->pending_length && poll(&(struct pollfd){stream->to, POLLOUT, 0}, 1, -1) > 0)
        give(stream);
}

static void finish_output(struct stream *stream)
{
    do
        flush(stream, stream->pending, stream->pending_length);
    while (stream->from >= 0 && take(stream));
    if (!stream->tail)
        return;
    uint64_t beyond_head = stream->total - stream->head_size, dropped = stream_dropped(stream);
    size_t seam = dropped ? beyond_head % stream->tail_size : 0;
    if (dropped) {
        const char *marker = text_format(
            "\n[... %" PRIu64 " bytes of output dropped; --max-output keeps more ...]\n", dropped);
        flush(stream, marker, strlen(marker));
    }
    flush(stream, stream->tail + seam, smaller(beyond_head, stream->tail_size) - seam);
    flush(stream, stream->tail, seam);
}

void streams_finish(struct streams *streams)
{
    /* Where input is a file, what the command did not read is left for the caller's next reader. */
    int unread = 0;
    if (ioctl(streams->input_pipe, FIONREAD, &unread) == 0)
        lseek(STDIN_FILENO,
              -(off_t)smaller((size_t)unread + streams->items[0].pending_length,
                              streams->items[0].total),
              SEEK_CUR);
    finish_output(&streams->items[1]);
    finish_output(&streams->items[2]);
}
