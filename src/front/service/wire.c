#include "front/service/wire.h"

#include "common/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct wire *wire_open(int fd)
{
    struct wire *wire = arena_new(struct wire, 1);
    wire->fd = fd;
    return wire;
}

void wire_flush(struct wire *wire)
{
    wire->broken = wire->broken || !write_all(wire->fd, wire->out, wire->out_length);
    wire->out_length = 0;
}

void wire_send(struct wire *wire, enum message type, const void *bytes, size_t length)
{
    length = length < FRAME_LARGEST ? length : FRAME_LARGEST;
    if (wire->out_length + FRAME_HEADER + length > sizeof wire->out)
        wire_flush(wire);
    const unsigned char header[FRAME_HEADER] = {type, SERVICE_PROTOCOL, length & 0xff, length >> 8};
    memcpy(mempcpy(wire->out + wire->out_length, header, sizeof header), bytes, length);
    wire->out_length += FRAME_HEADER + length;
}

void wire_send_pieces(struct wire *wire, enum message type, const char *bytes, size_t length)
{
    for (size_t sent = 0; sent < length; sent += FRAME_LARGEST)
        wire_send(wire, type, bytes + sent, length - sent);
    wire_send(wire, type, "", 0);
}

static bool read_more(struct wire *wire, struct error *err)
{
    wire_flush(wire);
    wire->in_end -= wire->in_start;
    memmove(wire->in, wire->in + wire->in_start, wire->in_end);
    wire->in_start = 0;
    ssize_t got =
        TEMP_FAILURE_RETRY(read(wire->fd, wire->in + wire->in_end, sizeof wire->in - wire->in_end));
    if (got < 0 && errno == EAGAIN)
        return fail(err, "the client was silent for too long");
    if (got <= 0)
        return fail(err, "the connection ended early; the service's log may say why");
    wire->in_end += (size_t)got;
    return true;
}

static bool next_frame(struct wire *wire, struct frame *frame, struct error *err)
{
    while (!frame_decode(wire->in + wire->in_start, wire->in_end - wire->in_start, frame))
        if (!read_more(wire, err))
            return false;
    if (frame->stream != SERVICE_PROTOCOL)
        return fail(err,
                    "the two ends speak versions %u and %d of the protocol; "
                    "use the same release of testcell on both",
                    frame->stream, SERVICE_PROTOCOL);
    return (enum message)frame->type != MESSAGE_REFUSAL ||
           fail(err, "%s", text_valid_utf8(frame->bytes, frame->length));
}

bool wire_peek(struct wire *wire, enum message *type, struct error *err)
{
    struct frame frame;
    if (!next_frame(wire, &frame, err))
        return false;
    *type = (enum message)frame.type;
    return true;
}

bool wire_receive(struct wire *wire, enum message type, struct frame *frame, struct error *err)
{
    if (!next_frame(wire, frame, err))
        return false;
    wire->in_start += FRAME_HEADER + frame->length;
    return (enum message)frame->type == type || fail(err, "a message came out of turn");
}

bool wire_receive_pieces(struct wire *wire, enum message type, size_t limit, struct buffer *whole,
                         struct error *err)
{
    *whole = (struct buffer){.limit = limit};
    struct frame piece;
    do {
        if (!wire_receive(wire, type, &piece, err))
            return false;
        buffer_add(whole, piece.bytes, piece.length);
        if (whole->overflowed)
            return fail(err, "a message is longer than %zu bytes", limit);
    } while (piece.length);
    return true;
}
