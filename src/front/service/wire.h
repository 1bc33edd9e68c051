/* Messages between a client and the service. docs/service.md gives their order. */
#pragma once

#include "common/channel.h"

#define SERVICE_PROTOCOL 1

/* Each is a frame whose second byte is the protocol's version. */
enum message {
    MESSAGE_REFUSAL,
    MESSAGE_REQUEST, /* in pieces */
    MESSAGE_READY,   /* the place of the service's copy */
    MESSAGE_ENTRY,
    MESSAGE_LISTED,
    MESSAGE_WANT, /* numbers of entries, 32 bits each */
    MESSAGE_CONTENT,
    MESSAGE_PROGRESS,
    MESSAGE_NOTICE,
    MESSAGE_RECORD, /* in pieces */
};

struct wire {
    int fd;
    bool broken; /* the peer takes no more, but its last words may still be there to read */
    size_t in_start, in_end, out_length;
    char in[FRAME_HEADER + FRAME_LARGEST], out[FRAME_HEADER + FRAME_LARGEST];
};

struct wire *wire_open(int fd);
/* Cuts what does not fit a frame. A failure shows at the next receive. */
void wire_send(struct wire *wire, enum message type, const void *bytes, size_t length);
/* Of any length: an empty piece ends it. */
void wire_send_pieces(struct wire *wire, enum message type, const char *bytes, size_t length);
void wire_flush(struct wire *wire);

/* Waits for the next message and leaves it there. A refusal becomes our error. */
bool wire_peek(struct wire *wire, enum message *type, struct error *err);
/* The frame lasts until the next message is asked for. */
bool wire_receive(struct wire *wire, enum message type, struct frame *frame, struct error *err);
bool wire_receive_pieces(struct wire *wire, enum message type, size_t limit, struct buffer *whole,
                         struct error *err);
