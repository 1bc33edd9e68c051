#include "common/colours.h"

#include "common/arena.h"

#include <ctype.h>

/* The length of the sequence at the start, or 0. */
static size_t code_length(const char *bytes, size_t length)
{
    if (length < 3 || bytes[0] != '\033' || bytes[1] != '[')
        return 0;
    size_t end = 2;
    while (end < length && (isdigit((unsigned char)bytes[end]) || bytes[end] == ';'))
        end++;
    return end < length && bytes[end] == 'm' ? end + 1 : 0;
}

char *without_colour_codes(const char *bytes, size_t *length)
{
    char *text = arena_alloc(*length + 1, 1);
    size_t kept = 0;
    for (size_t at = 0; at < *length;) {
        size_t skip = code_length(bytes + at, *length - at);
        if (!skip)
            text[kept++] = bytes[at++];
        at += skip;
    }
    *length = kept;
    return text;
}
