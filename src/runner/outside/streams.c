#include "runner/outside/streams.h"

#include "common/files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The end of the output waits in our memory. */
#define LARGEST_TAIL (256 * KIB)

static size_t smaller(uint64_t a, uint64_t b)
{
    return (size_t)(a < b ? a : b);
}

static bool outputs_are_one_file(void)
{
    struct stat out, errors;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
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
    bool opened = outputs_are_one_file()
                      ? (inner_ends[2] = fcntl(inner_ends[1], F_DUPFD_CLOEXEC, 0)) >= 0
                      : open_output(&streams->items[2], STDERR_FILENO, max_output, &inner_ends[2]);
    return opened || fail_errno(err, "cannot create a pipe");
}

/* Closing our end of the pipe tells the command: the end of input, or SIGPIPE. */
static void end(struct stream *stream)
{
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
    else if (got == 0 || errno != EAGAIN)
        end(stream);
    return got > 0;
}

/* No more than poll has promised room for, so that a stalled reader cannot stall the limits. */
static void give(struct stream *stream)
{
    ssize_t wrote = write(stream->to, stream->pending, smaller(stream->pending_length, PIPE_BUF));
    if (wrote >= 0) {
        stream->pending += wrote;
        stream->pending_length -= (size_t)wrote;
    } else if (errno != EAGAIN) {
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

void streams_advance(struct streams *streams, const struct pollfd events[STREAM_COUNT])
{
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        if (events[i].revents && streams->items[i].pending_length)
            give(&streams->items[i]);
        else if (events[i].revents)
            take(&streams->items[i]);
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
