#include "inspect/syntax/decode.h"

#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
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

/* Python and Ruby obey a comment on one of the first two lines. NULL means UTF-8. */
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

/* Java replaces \uXXXX before it looks for comments and strings. Returns the escape's length if it
 * stands for an ASCII character. */
static size_t java_escape(const char *at, char *character)
{
    size_t size = 1 + strspn(at + 1, "u");
    if (size == 1 || strspn(at + size, "0123456789abcdefABCDEF") < 4)
        return 0;
    long value = strtol(text_copy(at + size, 4), NULL, 16);
    if (value == 0 || value > 0x7f)
        return 0;
    *character = (char)value;
    return size + 4;
}

/* Rewrites, in place, what the language reads differently from its grammar. */
static size_t normalise(const char *language, char *text, size_t length)
{
    bool java = text_equal(language, "java"), drops_nul = text_is(language, "shell", "php");
    bool return_ends_line = !text_is(language, "shell", "ruby", "go", "rust");
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        char character = text[i];
        if (character == '\0' && drops_nul)
            continue;
        if (character == '\0') {
            character = ' ';
        } else if (character == '\r' && return_ends_line && text[i + 1] != '\n') {
            character = '\n';
        } else if (character == '\\' && java && text[i + 1] == '\\') {
            text[kept++] = text[i++];
        } else if (character == '\\' && java) {
            size_t size = java_escape(text + i, &character);
            i += size ? size - 1 : 0;
        }
        text[kept++] = character;
    }
    return kept;
}

bool source_decode(const char *language, const char *bytes, size_t length, struct buffer *text,
                   struct error *err)
{
    const char *encoding = NULL;
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        size_t size = byte_order_marks[i].length;
        if (length >= size && memcmp(bytes, byte_order_marks[i].mark, size) == 0) {
            /* These two run the bytes as they are, whatever the mark says. */
            encoding = text_is(language, "shell", "php") ? NULL : byte_order_marks[i].encoding;
            bytes += size;
            length -= size;
            break;
        }
    }
    if (!encoding && text_is(language, "python", "ruby"))
        encoding = declared_encoding(bytes, length);
    struct buffer converted = {0};
    if (!encoding)
        buffer_add(&converted, bytes, length);
    else if (!source_convert(encoding, "UTF-8", bytes, length, &converted, err))
        return false;
    char *data = buffer_text(&converted);
    size_t size = converted.length ? normalise(language, data, converted.length) : 0;
    buffer_add_text(text, text_valid_utf8(data, size));
    return true;
}
