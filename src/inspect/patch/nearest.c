/* Shows the author of a hunk that fits nowhere what the file really says. */
#include "inspect/patch/internal.h"

#define MOST_COMPARED 24 /* lines of the hunk */
#define WIDEST 160
#define SHOWN_AROUND 2

/* The bytes that two lines share at their start and their end. */
static size_t likeness(struct line a, struct line b)
{
    size_t most = a.length < b.length ? a.length : b.length, front = 0, back = 0;
    most = most < WIDEST ? most : WIDEST;
    while (front < most && a.text[front] == b.text[front])
        front++;
    while (front + back < most && a.text[a.length - 1 - back] == b.text[b.length - 1 - back])
        back++;
    return front + back;
}

static struct lines bare_lines(const struct lines *lines, size_t most)
{
    struct lines bare = {0};
    for (size_t i = 0; i < lines->count && i < most; i++)
        list_push(&bare, line_bare(lines->items[i]));
    return bare;
}

const char *nearest_text(const struct lines *file, const struct lines *wanted)
{
    struct lines theirs = bare_lines(file, file->count), ours = bare_lines(wanted, MOST_COMPARED);
    size_t best = 0, best_score = 0;
    for (size_t at = 0; at < theirs.count; at++) {
        size_t score = 0;
        for (size_t i = 0; i < ours.count; i++)
            score += likeness(ours.items[i], line_at(&theirs, at + i));
        if (score > best_score) {
            best = at;
            best_score = score;
        }
    }
    if (best_score == 0)
        return ", and no line there is like it";
    size_t same = 0;
    while (same < wanted->count &&
           line_equal(wanted->items[same], line_at(file, best + same), true))
        same++;
    size_t middle = best + (same < wanted->count ? same : 0);
    struct buffer text = {0};
    buffer_format(&text, "; the nearest text starts at line %zu", best + 1);
    for (size_t at = middle > SHOWN_AROUND ? middle - SHOWN_AROUND : 0;
         at <= middle + SHOWN_AROUND && at < file->count; at++)
        buffer_format(&text, "\n%5zu: %s", at + 1,
                      text_shorten(line_text(file->items[at], 0), WIDEST));
    if (same < wanted->count)
        buffer_format(&text, "\nFor line %zu, the patch has:\n       %s", middle + 1,
                      text_shorten(line_text(wanted->items[same], 0), WIDEST));
    return text.data;
}
