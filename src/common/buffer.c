#include "common/buffer.h"

#include "common/text.h"
#include "common/units.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void reserve(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    if (buffer->data && needed <= buffer->capacity)
        return;
    buffer->capacity = needed > buffer->capacity * 2 ? needed : buffer->capacity * 2;
    char *data = arena_alloc(buffer->capacity, 1);
    if (buffer->data)
        memcpy(data, buffer->data, buffer->length);
    buffer->data = data;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    if (buffer->limit && length > buffer->limit - buffer->length) {
        length = buffer->limit - buffer->length;
        buffer->overflowed = true;
    }
    reserve(buffer, length);
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_add_text(buffer, text_vformat(format, arguments));
    va_end(arguments);
}

char *buffer_text(struct buffer *buffer)
{
    reserve(buffer, 0);
    return buffer->data;
}

bool buffer_read(struct buffer *buffer, int fd, const char *what, struct error *err)
{
    struct stat status;
    size_t expected =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (buffer->limit && expected > buffer->limit)
        buffer->overflowed = true;
    reserve(buffer, buffer->overflowed ? 0 : expected);
    while (!buffer->overflowed) {
        char chunk[32 * KIB];
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (got < 0)
            return fail_errno(err, "cannot read %s", what);
        if (got == 0)
            return true;
        buffer_add(buffer, chunk, (size_t)got);
    }
    error_set(err, EFBIG, "%s is larger than the limit of %s", what, format_size(buffer->limit));
    return false;
}
