/* The one growing byte buffer. Outside bytes always go into one with a limit. */
#pragma once

#include "common/error.h"

#include <stddef.h>

/* A zeroed one is empty and has no limit. */
struct buffer {
    char *data; /* in the arena, and NUL-terminated */
    size_t length;
    size_t capacity;
    size_t limit;
    bool overflowed; /* bytes past the limit were dropped */
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Never NULL. */
char *buffer_text(struct buffer *buffer);
/* Reads to the end of `fd`. Past the limit it stops at once, and fails with EFBIG. */
bool buffer_read(struct buffer *buffer, int fd, const char *what, struct error *err);
