#include "inspect/syntax/decode.h"

#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

/* UTF-32LE comes before UTF-16LE, whose mark begins its own. */
static const struct {
    const char *mark;
    size_t length;
    const char *encoding;
} byte_order_marks[] = {
    {"\xef\xbb\xbf", 3, NULL},   {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"}, {"\xfe\xff", 2, "UTF-16BE"},
};

/* Where iconv's name differs. Its own Shift JIS would read a backslash as a yen sign. */
static const char *const encoding_names[][2] = {
    {"latin-1", "ISO-8859-1"},    {"iso-latin-1", "ISO-8859-1"},
    {"shift-jis", "CP932"},       {"sjis", "CP932"},
    {"shiftjis", "CP932"},        {"binary", "ISO-8859-1"},
    {"ascii-8bit", "ISO-8859-1"}, {"mac-roman", "MACINTOSH"},
    {"ascii", "ISO-8859-1"},      {"us-ascii", "ISO-8859-1"},
};

bool source_convert(const char *from, const char *to, const char *bytes, size_t length,
                    struct buffer *text, struct error *err)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return fail(err, "its encoding, %s, is not one that can be inspected; use UTF-8", from);
    char *in = (char *)bytes;
    bool valid = true;
    while (valid && length > 0) {
        char piece[4096], *out = piece;
        size_t room = sizeof(piece);
        valid = iconv(converter, &in, &length, &out, &room) != (size_t)-1 || errno == E2BIG;
        buffer_add(text, piece, sizeof(piece) - room);
    }
    iconv_close(converter);
    return valid || fail(err, "it is not valid %s; use UTF-8", from);
}

/* The name after "coding:" or "coding=" in a comment line, or NULL. */
static char *coding_in(const char *line)
{
    for (const char *at = line; (at = strstr(at, "coding")); at++) {
        if (at[6] != ':' && at[6] != '=')
            continue;
        const char *name = at + 7 + strspn(at + 7, " \t");
        size_t size = 0;
        while (isalnum((unsigned char)name[size]) || (name[size] && strchr("-_.", name[size])))
            size++;
        if (size > 0)
            return text_copy(name, size);
    }
    return NULL;
}

/* In a comment on one of the first two lines. NULL means UTF-8. */
static const char *declared_encoding(const char *bytes, size_t length)
{
    char *name = NULL;
    const char *at = text_copy(bytes, length);
    for (int line = 0; line < 2 && !name; line++) {
        at += strspn(at, " \t\f");
        size_t size = strcspn(at, "\r\n");
        if (size > 0 && *at != '#')
            return NULL;
        name = coding_in(text_copy(at, size));
        at += size;
        at += *at == '\r';
        at += *at == '\n';
    }
    if (!name)
        return NULL;
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    if (text_is(name, "utf8", "utf-8") || text_starts(name, "utf-8-"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(encoding_names); i++)
        if (text_equal(name, encoding_names[i][0]))
            return encoding_names[i][1];
    return name;
}

/* Rewrites, in place, what the language reads differently from its grammar. */
static size_t normalise(const struct grammar *grammar, char *text, size_t length)
{
    char *out = text;
    for (const char *at = text; at < text + length; at++) {
        if (*at == '\\' && grammar->read_escape)
            at += grammar->read_escape(at, &out) - 1;
        else if (*at == '\r' && !grammar->keeps_returns && at[1] != '\n')
            *out++ = '\n';
        else if (*at || !grammar->runs_bytes)
            *out++ = (char)(*at ? *at : ' ');
    }
    return (size_t)(out - text);
}

bool source_decode(const struct grammar *grammar, const char *bytes, size_t length,
                   struct buffer *text, struct error *err)
{
    const char *encoding = NULL;
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        size_t size = byte_order_marks[i].length;
        if (length >= size && memcmp(bytes, byte_order_marks[i].mark, size) == 0) {
            encoding = grammar->runs_bytes ? NULL : byte_order_marks[i].encoding;
            bytes += size;
            length -= size;
            break;
        }
    }
    if (!encoding && grammar->declares_encoding)
        encoding = declared_encoding(bytes, length);
    struct buffer converted = {0};
    if (!encoding)
        buffer_add(&converted, bytes, length);
    else if (!source_convert(encoding, "UTF-8", bytes, length, &converted, err))
        return false;
    char *data = buffer_text(&converted);
    size_t size = converted.length ? normalise(grammar, data, converted.length) : 0;
    text->data = text_valid_utf8(data, size);
    text->length = strlen(text->data);
    return true;
}
