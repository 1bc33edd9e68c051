/* Outside text stays text. */
#include "common/buffer.h"
#include "common/text.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

/* The length of the character that starts `bytes`, or 0 if it is not well-formed. */
static size_t decode(const char *bytes, size_t available, uint32_t *point)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)bytes[0];
    size_t length = first < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)first << 24));
    if ((first & 0xC0) == 0x80 || length > 4 || length > available)
        return 0;
    *point = length == 1 ? first : first & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)bytes[i] & 0xC0) != 0x80)
            return 0;
        *point = *point << 6 | ((unsigned char)bytes[i] & 0x3F);
    }
    bool surrogate = *point >= 0xD800 && *point <= 0xDFFF;
    return *point < smallest[length] || *point > 0x10FFFF || surrogate ? 0 : length;
}

char *text_valid_utf8(const char *bytes, size_t length)
{
    struct buffer valid = {0};
    size_t start = 0;
    for (size_t at = 0; at < length;) {
        uint32_t point = 0;
        size_t size = decode(bytes + at, length - at, &point);
        if (size == 0) {
            buffer_add(&valid, bytes + start, at - start);
            buffer_add_text(&valid, REPLACEMENT);
            start = at + 1;
        }
        at += size ? size : 1;
    }
    if (start < length)
        buffer_add(&valid, bytes + start, length - start);
    return buffer_text(&valid);
}

static bool steers_display(uint32_t point)
{
    return point < 0x20 || (point >= 0x7F && point <= 0x9F) || point == 0x061C || point == 0x200E ||
           point == 0x200F || (point >= 0x2028 && point <= 0x202E) ||
           (point >= 0x2066 && point <= 0x2069);
}

/* CI runners obey "::command::" at the start of a line, and "##[command]" anywhere in it. */
static bool starts_ci_command(const char *text, bool line_is_blank)
{
    return (line_is_blank && text_starts(text, "::")) || text_starts(text, "##[") ||
           text_starts(text, "##vso[");
}

static char *spell_out(const char *text, bool keep_lines)
{
    struct buffer shown = {0};
    size_t length = strlen(text);
    bool line_is_blank = true;
    for (size_t at = 0; at < length;) {
        uint32_t point = 0;
        size_t size = decode(text + at, length - at, &point);
        if (size == 0 || starts_ci_command(text + at, line_is_blank))
            buffer_format(&shown, "\\x%02x", (unsigned char)text[at]);
        else if (!steers_display(point) || (keep_lines && (point == '\n' || point == '\t')))
            buffer_add(&shown, text + at, size);
        else if (point == '\n')
            buffer_add_text(&shown, "\\n");
        else if (!(keep_lines && point == '\r' && text[at + 1] == '\n'))
            buffer_format(&shown, point < 0x80 ? "\\x%02x" : "\\u%04x", point);
        line_is_blank = point == '\n' || (line_is_blank && (point <= ' ' || point >= 0x80));
        at += size ? size : 1;
    }
    return buffer_text(&shown);
}

char *text_printable(const char *text)
{
    return spell_out(text, true);
}

char *text_printable_line(const char *text)
{
    return spell_out(text, false);
}

void error_print(const char *program, const struct error *err)
{
    fprintf(stderr, "%s: %s\n", program, text_printable(err->message));
}
