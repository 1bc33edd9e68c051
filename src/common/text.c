#include "common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

char *text_copy(const char *text, size_t length)
{
    char *copy = arena_alloc(length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *text_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = arena_alloc(size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

char *text_trim(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return text_copy(text, length);
}

char *text_substitute(const char *text, const char *old, const char *new)
{
    struct strings pieces = {0};
    for (const char *found = NULL; (found = strstr(text, old)); text = found + strlen(old))
        strings_add(&pieces, text_copy(text, (size_t)(found - text)));
    strings_add(&pieces, text);
    return strings_join(&pieces, new);
}

bool text_in(const char *text, const char *const *table)
{
    for (; *table; table++)
        if (text_equal(text, *table))
            return true;
    return false;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *text_shorten(const char *text, size_t limit)
{
    if (strnlen(text, limit + 1) <= limit)
        return text;
    while (limit > 0 && ((unsigned char)text[limit] & 0xC0) == 0x80)
        limit--;
    return text_format("%.*s...", (int)limit, text);
}

const char *text_last_lines(const char *text, size_t count)
{
    const char *start = text + strlen(text);
    while (start > text && isspace((unsigned char)start[-1]))
        start--;
    const char *end = start;
    while (start > text && (start[-1] != '\n' || count-- > 1))
        start--;
    return text_copy(start, (size_t)(end - start));
}

const char *text_shell_word(const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=./:,@%", *at));
    if (plain)
        return word;
    return text_format("'%s'", text_substitute(word, "'", "'\\''"));
}
