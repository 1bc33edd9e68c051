#include "inspect/patch/internal.h"

#include <string.h>

#define MOST_LINES 4000000
#define MOST_NOTES 50

bool lines_split(const char *bytes, size_t length, struct lines *lines, struct error *err)
{
    size_t most = 1;
    for (size_t i = 0; i < length; i++)
        most += bytes[i] == '\n';
    if (most > MOST_LINES)
        return fail(err, "it has more lines than the limit of %d", MOST_LINES);
    *lines = (struct lines){.items = arena_new(struct line, most)};
    for (size_t at = 0; at < length;) {
        const char *end = memchr(bytes + at, '\n', length - at);
        size_t size = end ? (size_t)(end - bytes) + 1 - at : length - at;
        lines->items[lines->count++] = (struct line){bytes + at, size};
        at += size;
    }
    return true;
}

struct line line_at(const struct lines *lines, size_t at)
{
    return at < lines->count ? lines->items[at] : (struct line){"", 0};
}

bool line_starts(struct line line, const char *prefix)
{
    size_t length = strlen(prefix);
    return line.length >= length && memcmp(line.text, prefix, length) == 0;
}

bool line_ends(struct line line, const char *suffix)
{
    size_t length = strlen(suffix);
    return line.length >= length && memcmp(line.text + line.length - length, suffix, length) == 0;
}

bool byte_in(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte);
}

struct line line_trimmed(struct line line)
{
    while (line.length > 0 && byte_in(line.text[line.length - 1], " \t\r\n"))
        line.length--;
    return line;
}

struct line line_dedented(struct line line, size_t most)
{
    for (; most > 0 && (line_starts(line, " ") || line_starts(line, "\t")); most--)
        line = (struct line){line.text + 1, line.length - 1};
    return line;
}

struct line line_bare(struct line line)
{
    return line_trimmed(line_dedented(line, line.length));
}

const char *line_text(struct line line, size_t skip)
{
    line = line_trimmed(line);
    return skip < line.length ? text_copy(line.text + skip, line.length - skip) : "";
}

bool line_is_fence(struct line line)
{
    return line_starts(line, "```") || line_starts(line, "~~~");
}

bool line_is_list_item(struct line line)
{
    return line_starts(line, "- ") && line.length > 2 && line.text[2] != ' ';
}

void patch_note(struct patch *patch, const char *format, ...)
{
    if (patch->repairs.count >= MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    strings_add_unique(&patch->repairs, text_vformat(format, arguments));
    va_end(arguments);
}

struct line line_without_bom(struct line line)
{
    size_t skip = line_starts(line, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    return (struct line){line.text + skip, line.length - skip};
}

bool line_equal(struct line a, struct line b, bool loose)
{
    if (loose) {
        a = line_trimmed(line_without_bom(a));
        b = line_trimmed(line_without_bom(b));
    }
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}
