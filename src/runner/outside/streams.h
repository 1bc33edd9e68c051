/* The command's three streams are pipes that the supervisor relays, or a terminal of its own, so
 * it never holds the caller's terminal or files. */
#pragma once

#include "common/error.h"

#include <limits.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>

#define STREAM_COUNT 3

struct stream {
    int from, to; /* -1 once closed */
    uint64_t total;
    uint64_t head_size; /* this much passes at once */
    char *tail;         /* a ring of the last bytes after that */
    size_t tail_size;
    char chunk[PIPE_BUF];
    const char *pending;
    size_t pending_length;
};

struct streams {
    struct stream items[STREAM_COUNT];
    int input_pipe; /* the command's end, kept to see how much it left unread */
};

bool streams_open(struct streams *streams, uint64_t max_output, int inner_ends[STREAM_COUNT],
                  struct error *err);
/* Input waits from the first call until the second gives the terminal's outer end. */
void streams_hold_input(struct streams *streams);
void streams_use_terminal(struct streams *streams, int terminal);
void streams_prepare(const struct streams *streams, struct pollfd events[STREAM_COUNT]);
void streams_advance(struct streams *streams, const struct pollfd events[STREAM_COUNT]);
/* Once the sandbox is gone: writes what is left, however long the reader takes. */
void streams_finish(struct streams *streams);
uint64_t stream_dropped(const struct stream *stream);
