/* Messages between the supervisor and the sandbox's init, over a socket that the command never
 * holds. */
#pragma once

#include "common/error.h"

#include <stddef.h>

#define CHANNEL_FD_LIMIT 3

enum message_kind {
    MESSAGE_GO,           /* inward: the identity is mapped; with any copies of trees */
    MESSAGE_SIGNAL,       /* inward: `value` is for the command's process group */
    MESSAGE_READY,        /* with descriptors of the sandbox's /proc, scratch space and terminal */
    MESSAGE_FAILED,       /* `error` says which step */
    MESSAGE_NOT_EXECUTED, /* `error` says why */
    MESSAGE_ENDED,        /* `value` is the command's wait status */
};

struct message {
    enum message_kind kind;
    int value;
    struct error error;
};

bool send_with_fds(int socket, const void *bytes, size_t length, const int *fds, size_t count);
/* False at the end of the stream. Sets the first `count` of `fds`, to -1 where none came. */
bool receive_with_fds(int socket, void *bytes, size_t length, int *fds, size_t count);

/* `error` may be NULL. */
bool message_send(int socket, enum message_kind kind, int value, const struct error *error);
