/* The one channel between a microVM and its host: typed frames, and byte streams carried in them.
 * A stream has one frame in flight at a time, so neither side ever holds more than that for it. */
#pragma once

#include "common/buffer.h"

#include <poll.h>
#include <stdint.h>

#define FRAME_HEADER 4 /* type, stream, and a little-endian length */
#define FRAME_LARGEST 0xffff
/* Streams 0 to 2 are the command's own, and the rest are connections. */
#define FIRST_CONNECTION 3
#define CHANNEL_STREAMS 64

enum frame_type {
    /* In both directions. */
    FRAME_DATA,
    FRAME_TAKEN,   /* the last data was written, and more may follow */
    FRAME_REFUSED, /* it could not be, so the stream should end */
    FRAME_END,
    /* From the host. */
    FRAME_REQUEST, /* a piece of JSON; an empty one ends it */
    FRAME_SIGNAL,  /* its number is in `stream` */
    /* From the guest. */
    FRAME_READY,
    FRAME_STARTED, /* the streams are open */
    FRAME_CONNECT,
    FRAME_ENTRY, /* `stream` is a guest_tree; the bytes are a parcel */
    FRAME_CONTENT,
    FRAME_REPORT,
    FRAME_FAILURE,
    FRAME_TYPES,
};

enum guest_tree { TREE_CHANGES, TREE_COLLECTED, GUEST_TREES };

struct frame {
    enum frame_type type;
    unsigned stream;
    const char *bytes;
    size_t length;
};

/* The size of the frame that starts the bytes, or 0 if it is not all there yet. */
size_t frame_decode(const char *bytes, size_t length, struct frame *frame);

struct stream {
    int source, sink; /* -1 once ended */
    bool in_flight;
    uint64_t allowance; /* bytes that the peer may still send */
    struct buffer pending;
};

struct channel {
    int fd; /* non-blocking */
    bool closed;
    struct buffer in, out;
    struct stream streams[CHANNEL_STREAMS];
    /* Gets each frame that is not a stream's. */
    bool (*handle)(void *context, const struct frame *frame, struct error *err);
    void *context;
};

/* The caller then sets `handle`. */
void channel_open(struct channel *channel, int fd);
void channel_send(struct channel *channel, enum frame_type type, unsigned stream, const void *bytes,
                  size_t length);
/* Takes over the socket. */
void channel_connect(struct channel *channel, unsigned stream, int socket);
bool stream_is_free(const struct stream *stream);
/* Acts on bytes from the peer. Fails if they break the protocol. */
bool channel_feed(struct channel *channel, const void *bytes, size_t length, struct error *err);
/* Waits once, for the channel and for the caller's two descriptors, and moves what it can. */
bool channel_step(struct channel *channel, struct pollfd others[2], int timeout_ms,
                  struct error *err);
