/* Where a hunk ends. Its header's counts are evidence, but the body has the last word: git drops
 * the lines beyond a count that is too small. */
#include "inspect/patch/internal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_NUMBER 1000000000

bool names_at(const struct lines *lines, size_t at)
{
    return line_starts(line_at(lines, at), "--- ") && line_starts(line_at(lines, at + 1), "+++ ");
}

static bool is_body(struct line line)
{
    return line.length > 0 && byte_in(line.text[0], " +-\\");
}

static bool is_blank(struct line line)
{
    return line_starts(line, "\n") || line_starts(line, "\r\n");
}

/* The "-- " of a mail, with git's version below it. */
bool signature_at(const struct lines *lines, size_t at)
{
    struct line line = line_at(lines, at), next = line_at(lines, at + 1);
    return line_starts(line, "--") && line_trimmed(line).length == 2 && next.length > 0 &&
           isdigit((unsigned char)next.text[0]);
}

/* Reads "START" or "START,COUNT" after `sign`. */
static bool read_range(const char **text, char sign, size_t *start, long *count)
{
    const char *at = *text + strspn(*text, " ");
    if (*at != sign || !isdigit((unsigned char)at[1]))
        return false;
    char *end = NULL;
    size_t first = strtoul(at + 1, &end, 10);
    long length = *end == ',' ? strtol(end + 1, &end, 10) : 1;
    if (first >= LARGEST_NUMBER || length < 0 || length >= LARGEST_NUMBER)
        return false;
    *start = first;
    *count = length;
    *text = end;
    return true;
}

bool hunk_counts_agree(const struct hunk *hunk)
{
    return hunk->numbered && hunk->old_missing == 0 && hunk->new_missing == 0;
}

void hunk_add(struct hunk *hunk, char sign, struct line line)
{
    if (!line_ends(line, "\n")) {
        char *text = memcpy(arena_alloc(line.length + 1, 1), line.text, line.length);
        text[line.length] = '\n';
        line = (struct line){text, line.length + 1};
    }
    list_push(hunk, (struct hunk_line){sign, line});
    hunk->old_count += sign != '+';
    hunk->old_missing -= sign != '+';
    hunk->new_count += sign != '-';
    hunk->new_missing -= sign != '-';
}

static void add_line(struct hunk *hunk, struct line line)
{
    if (is_blank(line))
        hunk_add(hunk, ' ', line);
    else if (line.text[0] != '\\')
        hunk_add(hunk, line.text[0], (struct line){line.text + 1, line.length - 1});
    /* "\ No newline at end of file" */
    else if (hunk->count > 0 && line_ends(hunk->items[hunk->count - 1].line, "\n"))
        hunk->items[hunk->count - 1].line.length--;
}

/* Whether the line at `at` can go on the hunk. Some that start like its lines are something else.
 */
static bool continues(const struct lines *lines, size_t at, const struct hunk *hunk, bool generated)
{
    struct line line = line_at(lines, at);
    if (!is_body(line) || signature_at(lines, at))
        return false;
    if (hunk_counts_agree(hunk)) {
        bool only_dashes = line_starts(line, "--") && text_is(line_text(line, 2), "", "-");
        bool last_name = line_starts(line, "--- ") && at + 2 >= lines->count;
        return !only_dashes && !last_name && !names_at(lines, at);
    }
    return !names_at(lines, at) || !line_starts(line_at(lines, at + 2), "@@") ||
           (generated && hunk->old_missing == 1 && hunk->new_missing == 1);
}

/* Once the counts are met, a line of spaces may be no more than an empty one. */
static bool is_gap(struct line line, const struct hunk *hunk)
{
    return is_blank(line) ||
           (hunk_counts_agree(hunk) && line_starts(line, " ") && line_trimmed(line).length == 0);
}

/* Editors strip the space from an empty line of context. This says how many of the empty lines
 * at `at` are such lines, and not a gap after the hunk. */
static size_t blank_context(const struct lines *lines, size_t at, const struct hunk *hunk,
                            bool generated)
{
    size_t run = 0;
    while (is_gap(line_at(lines, at + run), hunk))
        run++;
    bool completes = hunk->numbered && hunk->old_missing > 0 &&
                     hunk->old_missing == hunk->new_missing && (size_t)hunk->old_missing <= run;
    if (completes)
        return (size_t)hunk->old_missing;
    if (hunk_counts_agree(hunk) && line_is_list_item(line_at(lines, at + run)))
        return 0;
    return continues(lines, at + run, hunk, generated) ? run : 0;
}

static bool starts_something(const struct lines *lines, size_t at)
{
    while (is_blank(line_at(lines, at)))
        at++;
    struct line line = line_at(lines, at);
    return line_starts(line, "@@") || line_starts(line, "diff ") || line_is_fence(line) ||
           names_at(lines, at) || signature_at(lines, at);
}

struct hunk hunk_read(const struct lines *lines, size_t *at, bool generated)
{
    struct hunk hunk = {.patch_line = *at + 1};
    const char *header = line_text(line_at(lines, (*at)++), 2);
    size_t new_start = 0;
    hunk.numbered = read_range(&header, '-', &hunk.old_start, &hunk.old_missing) &&
                    read_range(&header, '+', &new_start, &hunk.new_missing);
    for (;;) {
        size_t count = is_gap(line_at(lines, *at), &hunk)
                           ? blank_context(lines, *at, &hunk, generated)
                           : continues(lines, *at, &hunk, generated);
        if (count == 0)
            break;
        while (count-- > 0)
            add_line(&hunk, lines->items[(*at)++]);
    }
    hunk.open_ended = !starts_something(lines, *at);
    return hunk;
}
