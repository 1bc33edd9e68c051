#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Through a copy, because the arguments may point into the message. */
PRINTF_LIKE(2, 0) static void set_message(struct error *err, const char *format, va_list arguments)
{
    char message[sizeof err->message];
    vsnprintf(message, sizeof message, format, arguments);
    memcpy(err->message, message, strlen(message) + 1);
}

void error_set(struct error *err, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(err, format, arguments);
    va_end(arguments);
    err->number = number;
}

void error_set_errno(struct error *err, const char *format, ...)
{
    err->number = errno;
    va_list arguments;
    va_start(arguments, format);
    set_message(err, format, arguments);
    va_end(arguments);
    error_set(err, err->number, "%s: %s", err->message, strerror(err->number));
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    set_message(err, format, arguments);
    va_end(arguments);
    error_set(err, cause.number, "%s: %s", err->message, cause.message);
}
