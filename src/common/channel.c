#include "common/channel.h"

#include "common/files.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Room for a frame in flight on each stream, and for the longest command line. */
#define LARGEST_QUEUE (16 * MIB)

size_t frame_decode(const char *bytes, size_t length, struct frame *frame)
{
    const unsigned char *header = (const unsigned char *)bytes;
    if (length < FRAME_HEADER)
        return 0;
    *frame = (struct frame){header[0], header[1], bytes + FRAME_HEADER,
                            header[2] | (size_t)header[3] << 8};
    return length - FRAME_HEADER < frame->length ? 0 : FRAME_HEADER + frame->length;
}

void channel_open(struct channel *channel, int fd)
{
    *channel = (struct channel){.fd = fd, .out.limit = LARGEST_QUEUE};
    for (size_t i = 0; i < CHANNEL_STREAMS; i++)
        channel->streams[i] = (struct stream){.source = -1, .sink = -1, .allowance = UINT64_MAX};
}

void channel_send(struct channel *channel, enum frame_type type, unsigned stream, const void *bytes,
                  size_t length)
{
    length = length < FRAME_LARGEST ? length : FRAME_LARGEST;
    const unsigned char header[FRAME_HEADER] = {type, stream, length & 0xff, length >> 8};
    buffer_add(&channel->out, header, sizeof header);
    buffer_add(&channel->out, bytes, length);
}

void channel_connect(struct channel *channel, unsigned stream, int socket)
{
    channel->streams[stream].source = socket;
    channel->streams[stream].sink = fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

bool stream_is_free(const struct stream *stream)
{
    return stream->source < 0 && stream->sink < 0 && !stream->in_flight;
}

static void consume(struct buffer *buffer, size_t length)
{
    buffer->length -= length;
    memmove(buffer->data, buffer->data + length, buffer->length);
}

static void end_source(struct channel *channel, unsigned index)
{
    close_fd(&channel->streams[index].source);
    channel_send(channel, FRAME_END, index, NULL, 0);
}

static bool deliver(struct channel *channel, const struct frame *frame, struct error *err)
{
    if (frame->type > FRAME_END)
        return channel->handle(channel->context, frame, err);
    if (frame->stream >= CHANNEL_STREAMS)
        return fail(err, "there is no stream %u", frame->stream);
    struct stream *stream = &channel->streams[frame->stream];
    bool is_answer = frame->type == FRAME_TAKEN || frame->type == FRAME_REFUSED;
    if (is_answer ? !stream->in_flight : stream->sink < 0 || stream->pending.length > 0)
        return fail(err, "a frame came out of turn on stream %u", frame->stream);
    if (is_answer) {
        stream->in_flight = false;
        if (frame->type == FRAME_REFUSED)
            end_source(channel, frame->stream);
    } else if (frame->type == FRAME_END) {
        if (frame->stream >= FIRST_CONNECTION)
            shutdown(stream->sink, SHUT_WR);
        close_fd(&stream->sink);
    } else if (frame->length == 0) {
        return fail(err, "an empty frame came on stream %u", frame->stream);
    } else if (frame->length > stream->allowance) {
        return fail(err, "stream %u went past its limit", frame->stream);
    } else {
        stream->allowance -= frame->length;
        buffer_add(&stream->pending, frame->bytes, frame->length);
    }
    return true;
}

bool channel_feed(struct channel *channel, const void *bytes, size_t length, struct error *err)
{
    struct buffer *in = &channel->in;
    struct frame frame;
    size_t done = 0;
    buffer_add(in, bytes, length);
    for (size_t size = 0; (size = frame_decode(in->data + done, in->length - done, &frame));
         done += size)
        if (!deliver(channel, &frame, err))
            return false;
    consume(in, done);
    return true;
}

static bool must_wait(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

static void read_source(struct channel *channel, unsigned index)
{
    struct stream *stream = &channel->streams[index];
    char chunk[FRAME_LARGEST];
    ssize_t got = read(stream->source, chunk, sizeof chunk);
    stream->in_flight = got > 0;
    if (got > 0)
        channel_send(channel, FRAME_DATA, index, chunk, (size_t)got);
    else if (!must_wait(got))
        end_source(channel, index);
}

static void write_sink(struct channel *channel, unsigned index)
{
    struct buffer *pending = &channel->streams[index].pending;
    /* The caller's own streams may block, and poll promises room for no more than this. */
    size_t most = index < FIRST_CONNECTION ? PIPE_BUF : pending->length;
    ssize_t wrote = write(channel->streams[index].sink, pending->data,
                          pending->length < most ? pending->length : most);
    if (must_wait(wrote))
        return;
    consume(pending, wrote < 0 ? pending->length : (size_t)wrote);
    if (pending->length == 0)
        channel_send(channel, wrote < 0 ? FRAME_REFUSED : FRAME_TAKEN, index, NULL, 0);
}

static bool exchange(struct channel *channel, short events, struct error *err)
{
    if (events & POLLOUT) {
        ssize_t wrote = write(channel->fd, channel->out.data, channel->out.length);
        /* A peer that is gone may still have left its last words to read. */
        if (wrote < 0 && !must_wait(wrote) && errno != EPIPE && errno != ECONNRESET)
            return fail_errno(err, "cannot write to the channel");
        if (!must_wait(wrote))
            consume(&channel->out, wrote < 0 ? channel->out.length : (size_t)wrote);
    }
    if (!(events & ~POLLOUT))
        return true;
    char chunk[FRAME_HEADER + FRAME_LARGEST];
    ssize_t got = read(channel->fd, chunk, sizeof chunk);
    channel->closed = got <= 0 && !must_wait(got);
    return got <= 0 || channel_feed(channel, chunk, (size_t)got, err);
}

bool channel_step(struct channel *channel, struct pollfd others[2], int timeout_ms,
                  struct error *err)
{
    struct pollfd all[3 + 2 * CHANNEL_STREAMS] = {
        others[0], others[1], {channel->fd, channel->out.length ? POLLIN | POLLOUT : POLLIN, 0}};
    struct pollfd *sources = all + 3, *sinks = sources + CHANNEL_STREAMS;
    for (size_t i = 0; i < CHANNEL_STREAMS; i++) {
        const struct stream *stream = &channel->streams[i];
        sources[i] = (struct pollfd){stream->in_flight ? -1 : stream->source, POLLIN, 0};
        sinks[i] = (struct pollfd){stream->pending.length ? stream->sink : -1, POLLOUT, 0};
    }
    if (TEMP_FAILURE_RETRY(poll(all, COUNT_OF(all), timeout_ms)) < 0)
        return fail_errno(err, "cannot wait for the channel");
    memcpy(others, all, 2 * sizeof *others);
    for (unsigned i = 0; i < CHANNEL_STREAMS; i++) {
        if (sources[i].revents)
            read_source(channel, i);
        if (sinks[i].revents)
            write_sink(channel, i);
    }
    return exchange(channel, all[2].revents, err) &&
           (!channel->out.overflowed || fail(err, "the other side does not read the channel"));
}
