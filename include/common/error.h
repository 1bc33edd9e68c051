/* An error travels upward with its context and is printed once, by the program's top level. */
#pragma once

#include <stdbool.h>

/* A program of ours failed, as opposed to the command that it runs. */
#define EXIT_SETUP_FAILED 125

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct error {
    int number; /* errno of the cause, or 0 */
    char message[2048];
};

void error_set(struct error *err, int number, const char *format, ...) PRINTF_LIKE(3, 4);
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each is false, for `return fail(err, ...)`. They are macros so that analysers see that too. */
#define fail(err, ...) (error_set((err), 0, __VA_ARGS__), false)
#define fail_errno(err, ...) (error_set_errno((err), __VA_ARGS__), false)
#define fail_context(err, ...) (error_prefix((err), __VA_ARGS__), false)
