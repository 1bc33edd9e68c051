/* Makes the new file from hunks that have been placed. */
#include "inspect/patch/internal.h"

/* A line that was the file's last, and is no longer, gets an ending. */
static void append(struct buffer *result, struct line line, const char *ending)
{
    if (result->length > 0 && result->data[result->length - 1] != '\n')
        buffer_add_text(result, ending);
    buffer_add(result, line.text, line.length);
}

static struct line with_ending(struct line line, const char *ending)
{
    if (!line_ends(line, "\n"))
        return line;
    struct buffer changed = {0};
    buffer_add(&changed, line.text, line.length - (line_ends(line, "\r\n") ? 2 : 1));
    buffer_add_text(&changed, ending);
    return (struct line){changed.data, changed.length};
}

/* Says how a loose match differs from the file, and returns whether the line endings do. */
static bool note_looseness(struct patch *patch, const char *path, const struct lines *file,
                           const struct placed *placed, bool *bom_missed)
{
    bool endings = false;
    for (size_t i = 0, at = placed->at; placed->loose && i < placed->hunk->count; i++) {
        if (placed->hunk->items[i].sign == '+')
            continue;
        struct line ours = placed->hunk->items[i].line, theirs = file->items[at++];
        if (at == 1 && line_starts(theirs, UTF8_BOM) && !line_starts(ours, UTF8_BOM)) {
            *bom_missed = true;
            patch_note(patch, "%s: kept the byte-order mark that the patch lacks", path);
        }
        if (line_ends(theirs, "\n") && line_ends(ours, "\r\n") != line_ends(theirs, "\r\n")) {
            endings = true;
            patch_note(patch, "%s: kept the file's own line endings", path);
        } else if (!line_equal(line_without_bom(ours), line_without_bom(theirs), false)) {
            patch_note(patch, "%s: overlooked white space at the ends of lines", path);
        }
    }
    return endings;
}

static const char *ending_near(const struct lines *file, size_t at)
{
    if (at > 0 && !line_ends(line_at(file, at), "\n"))
        at--;
    return line_ends(line_at(file, at), "\r\n") ? "\r\n" : "\n";
}

static struct line kept_line(const struct lines *file, size_t at, bool bom_apart)
{
    return at == 0 && bom_apart ? line_without_bom(file->items[0]) : file->items[at];
}

/* Context comes from the file, so that only the lines which the patch changes can differ. */
bool hunks_splice(struct patch *patch, const char *path, const struct lines *file,
                  const struct placed *all, size_t count, struct buffer *result, struct error *err)
{
    bool bom_missed = false, adapt = patch->was_crlf;
    for (size_t i = 0; i < count; i++)
        adapt |= note_looseness(patch, path, file, &all[i], &bom_missed);
    struct buffer text = {0};
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const struct hunk *hunk = all[i].hunk;
        size_t start = all[i].at + all[i].leading;
        if (start < next || (i > 0 && start == all[i - 1].at + all[i - 1].leading))
            return fail(err,
                        "%s: the hunk at line %zu of the patch changes the same lines as another",
                        path, hunk->patch_line);
        const char *ending = ending_near(file, start);
        for (; next < start; next++)
            append(&text, kept_line(file, next, bom_missed), ending);
        for (size_t j = all[i].leading; j < hunk->count - all[i].trailing; j++) {
            struct hunk_line item = hunk->items[j];
            if (item.sign == '+')
                append(&text, adapt ? with_ending(item.line, ending) : item.line, ending);
            else if (item.sign == ' ')
                append(&text, kept_line(file, next, bom_missed), ending);
            next += item.sign != '+';
        }
    }
    for (; next < file->count; next++)
        append(&text, kept_line(file, next, bom_missed), ending_near(file, next));
    if (bom_missed && text.length > 0 && !text_starts(text.data, UTF8_BOM))
        buffer_add_text(result, UTF8_BOM);
    buffer_add(result, text.data, text.length);
    return true;
}
