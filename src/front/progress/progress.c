#include "front/progress/progress.h"

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WIDEST_STEP 70

static void (*current_listener)(const char *step);

void progress_listen(void (*listener)(const char *step))
{
    current_listener = listener;
}

void progress_on_terminal(const char *step)
{
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return;
    /* The cursor goes back to the start, so that a warning overwrites the line. */
    fprintf(stderr, "\r\033[K%s%s\r",
            step ? text_shorten(text_printable_line(step), WIDEST_STEP) : "", step ? "..." : "");
}

void progress(const char *format, ...)
{
    if (!current_listener)
        return;
    va_list arguments;
    va_start(arguments, format);
    current_listener(text_vformat(format, arguments));
    va_end(arguments);
}

void progress_end(void)
{
    if (current_listener)
        current_listener(NULL);
}
