/* Each step goes by the headers, so that it never touches a patch whose content merely has CRs,
 * escapes or indented diffs in it. */
#include "inspect/syntax/decode.h"
#include "inspect/patch/internal.h"

#include "common/colours.h"
#include <stdint.h>
#include <string.h>

static const char *wide_encoding(struct line all)
{
    if (all.length < 4)
        return NULL;
    if (line_starts(all, "\xFF\xFE") || (all.text[0] && !all.text[1] && !all.text[3]))
        return "UTF-16LE";
    if (line_starts(all, "\xFE\xFF") || (!all.text[0] && all.text[1] && !all.text[2]))
        return "UTF-16BE";
    return NULL;
}

static struct line without_colours(struct line line)
{
    line.text = without_colour_codes(line.text, &line.length);
    return line;
}

static struct line with_plain_ending(struct line line)
{
    if (!line_ends(line, "\r\n"))
        return line;
    char *text = memcpy(arena_alloc(line.length, 1), line.text, line.length - 1);
    text[line.length - 2] = '\n';
    return (struct line){text, line.length - 1};
}

static bool is_header(struct line line)
{
    return line_starts(line, "diff --git ") || line_starts(line, "+++ ") ||
           envelope_names_file(line) || block_starts(line);
}

/* The first of the least indented headers, or a line of no length. */
static struct line find_header(const struct lines *lines, size_t *indent)
{
    struct line found = {"", 0};
    for (size_t i = 0; i < lines->count && (!found.length || *indent > 0); i++) {
        struct line line = lines->items[i], bare = line_dedented(line, SIZE_MAX);
        if (is_header(line_starts(bare, "\033[") ? without_colours(bare) : bare) &&
            (!found.length || line.length - bare.length < *indent)) {
            found = bare;
            *indent = line.length - bare.length;
        }
    }
    return found;
}

bool patch_decode(const char *bytes, size_t length, struct patch *patch, struct lines *lines,
                  struct error *err)
{
    struct line all = {bytes, length};
    const char *encoding = wide_encoding(all);
    if (encoding) {
        struct buffer text = {0};
        if (!source_convert(encoding, "UTF-8", bytes, length, &text, err))
            return fail(err,
                        "the patch looks like %s, but does not decode; save it as UTF-8, "
                        "as 'git diff --output=FILE' does",
                        encoding);
        all = (struct line){buffer_text(&text), text.length};
        patch_note(patch, "decoded the patch from %s", encoding);
    }
    if (line_starts(all, UTF8_BOM))
        all = (struct line){all.text + strlen(UTF8_BOM), all.length - strlen(UTF8_BOM)};
    if (line_trimmed(all).length == 0)
        return fail(err, "the patch is empty; 'git diff HEAD' shows staged changes too, and new "
                         "files after 'git add -N'");
    if (!memchr(all.text, '\n', all.length) && memchr(all.text, '\r', all.length))
        return fail(err, "the patch's lines end in CR alone; save it with LF or CRLF");
    if (!lines_split(all.text, all.length, lines, err))
        return fail_context(err, "the patch is too large");
    size_t indent = 0;
    struct line header = find_header(lines, &indent);
    bool coloured = line_starts(header, "\033[");
    patch->was_crlf = line_ends(header, "\r\n");
    for (size_t i = 0; i < lines->count; i++) {
        struct line line = line_dedented(lines->items[i], indent);
        line = coloured ? without_colours(line) : line;
        lines->items[i] = patch->was_crlf ? with_plain_ending(line) : line;
    }
    if (coloured)
        patch_note(patch, "removed terminal colours from the patch");
    if (indent)
        patch_note(patch, "removed the patch's indentation");
    if (patch->was_crlf)
        patch_note(patch, "the patch had CRLF line endings; each file keeps its own");
    return true;
}
