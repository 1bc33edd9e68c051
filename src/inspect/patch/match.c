/* Places hunks that have no line numbers. One goes only where nothing else could be meant. */
#include "inspect/patch/internal.h"

#include <stdint.h>

#define NOWHERE SIZE_MAX
#define COST_OF_REWRITING 4 /* comparisons, for each byte */

struct matching {
    struct patch *patch;
    const char *path;
    struct lines file;
};

struct match {
    struct placed placed;
    size_t start; /* the line of its first anchor, or its own */
};

/* From the strictest. The first that fits anywhere decides. */
enum leeway { AS_WRITTEN, WITHOUT_EMPTY_ENDS, INDENTED };

static bool exhausted(const struct matching *matching)
{
    return matching->patch->comparisons > MOST_COMPARISONS;
}

static bool refuse(const struct matching *matching, const struct hunk *hunk, const char *why,
                   struct error *err)
{
    return fail(err, "%s: the %s at line %zu of the patch %s", matching->path,
                matching->patch->form == PATCH_BLOCKS ? "block" : "hunk", hunk->patch_line,
                exhausted(matching) ? "takes too long to place; make it with 'git diff'" : why);
}

static bool is_empty_context(struct hunk_line item)
{
    return item.sign == ' ' && line_trimmed(item.line).length == 0;
}

static const struct hunk *without_empty_ends(const struct hunk *whole)
{
    struct hunk *hunk = arena_new(struct hunk, 1);
    *hunk = *whole;
    while (hunk->old_count > 1 && is_empty_context(hunk->items[hunk->count - 1]))
        hunk->count--, hunk->old_count--, hunk->new_count--;
    while (hunk->old_count > 1 && is_empty_context(hunk->items[0]))
        hunk->items++, hunk->count--, hunk->old_count--, hunk->new_count--;
    return hunk;
}

/* Whether the old lines are the file's from `at` on, each short of the same indentation. */
static bool fits_indented(const struct matching *matching, const struct hunk *hunk, size_t at,
                          struct line *indent)
{
    *indent = (struct line){0};
    list_each(item, hunk) {
        matching->patch->comparisons += 1 + item->line.length / 64;
        if (item->sign == '+')
            continue;
        struct line ours = line_trimmed(item->line),
                    theirs = line_trimmed(matching->file.items[at++]);
        if (ours.length == 0 && theirs.length == 0)
            continue;
        if (ours.length == 0 || theirs.length <= ours.length)
            return false;
        struct line extra = {theirs.text, theirs.length - ours.length};
        struct line rest = {theirs.text + extra.length, ours.length};
        if (!line_equal(ours, rest, false) || line_trimmed(extra).length ||
            (indent->text && !line_equal(*indent, extra, false)))
            return false;
        *indent = extra;
    }
    return indent->text;
}

static const struct hunk *indented(const struct matching *matching, const struct placed *placed)
{
    struct line indent;
    fits_indented(matching, placed->hunk, placed->at, &indent);
    struct hunk *hunk = arena_new(struct hunk, 1);
    hunk->patch_line = placed->hunk->patch_line;
    list_each(item, placed->hunk) {
        struct buffer text = {0};
        matching->patch->comparisons += COST_OF_REWRITING * indent.length;
        if (line_trimmed(item->line).length && !exhausted(matching))
            buffer_add(&text, indent.text, indent.length);
        buffer_add(&text, item->line.text, item->line.length);
        hunk_add(hunk, item->sign, (struct line){text.data, text.length});
    }
    return hunk;
}

static size_t find_anchor(const struct matching *matching, struct line anchor, size_t from)
{
    for (size_t at = from; at < matching->file.count && !exhausted(matching); at++) {
        matching->patch->comparisons += 1 + matching->file.items[at].length / 64;
        if (line_equal(anchor, line_bare(line_without_bom(matching->file.items[at])), false))
            return at;
    }
    return NOWHERE;
}

/* The first place from `from` on. The last anchor may be the hunk's own first line. */
static bool find(const struct matching *matching, const struct hunk *hunk, enum leeway leeway,
                 size_t from, struct match *match)
{
    size_t length = matching->file.count;
    *match = (struct match){hunk_unplaced(hunk), NOWHERE};
    for (size_t i = 0; i < hunk->anchors.count; i++) {
        from = find_anchor(matching, hunk->anchors.items[i], from + (i > 0));
        if (from == NOWHERE)
            return false;
        match->start = i == 0 ? from : match->start;
    }
    for (size_t at = from; at + hunk->old_count <= length && !exhausted(matching); at++) {
        if ((hunk->at_end || !hunk->old_count) && at + hunk->old_count < length)
            at = length - hunk->old_count;
        if (leeway == INDENTED
                ? fits_indented(matching, hunk, at, &(struct line){0})
                : hunk_side_matches(matching->patch, &matching->file, hunk, '+', at, true)) {
            match->placed.at = at;
            match->start = hunk->anchors.count ? match->start : at;
            return true;
        }
    }
    return false;
}

static bool explain_misfit(const struct matching *matching, const struct hunk *hunk, size_t from,
                           struct error *err)
{
    const struct lines *file = &matching->file;
    struct match earlier;
    if (from > 0 && find(matching, hunk, AS_WRITTEN, 0, &earlier))
        return refuse(matching, hunk,
                      text_format("fits only at line %zu, which is not after the hunk before it; "
                                  "give the hunks in the order of the file",
                                  earlier.placed.at + 1),
                      err);
    list_each(anchor, &hunk->anchors)
        if (find_anchor(matching, *anchor, 0) == NOWHERE)
            return refuse(matching, hunk,
                          text_format("has an '@@' line that is not in the file%s",
                                      nearest_text(file, &(struct lines){anchor, 1})),
                          err);
    struct lines wanted = {0};
    list_each(item, hunk)
        if (item->sign != '+')
            list_push(&wanted, item->line);
    const char *why = "does not match the file";
    if (hunk->anchors.count || hunk->at_end)
        why = hunk->at_end ? "does not match the end of the file"
                           : "does not match the file below its '@@' line";
    for (size_t at = 0;
         hunk->new_count >= hunk->old_count && at < file->count && !exhausted(matching); at++)
        if (hunk_side_matches(matching->patch, file, hunk, '-', at, true))
            why = "does not match the file, and seems to be applied already";
    return refuse(matching, hunk, text_format("%s%s", why, nearest_text(file, &wanted)), err);
}

static bool find_first(const struct matching *matching, const struct hunk *hunk, size_t from,
                       enum leeway *leeway, struct match *match, struct error *err)
{
    const struct hunk *trimmed = without_empty_ends(hunk);
    for (*leeway = AS_WRITTEN; *leeway <= INDENTED; ++*leeway)
        if (find(matching, *leeway == AS_WRITTEN ? hunk : trimmed, *leeway, from, match))
            return true;
    return explain_misfit(matching, hunk, from, err);
}

/* Fails if the hunk has a second place that ends by `limit`. Otherwise makes it ready to splice. */
static bool settle(const struct matching *matching, struct match *match, enum leeway leeway,
                   size_t limit, struct error *err)
{
    struct placed *placed = &match->placed;
    const struct hunk *hunk = placed->hunk;
    for (struct match other = *match; find(matching, hunk, leeway, other.start + 1, &other) &&
                                      other.placed.at + hunk->old_count <= limit;)
        if (other.placed.at != placed->at)
            return refuse(matching, hunk,
                          text_format("is ambiguous: it fits at lines %zu and %zu; give it more "
                                      "of the lines around it",
                                      placed->at + 1, other.placed.at + 1),
                          err);
    if (leeway == INDENTED) {
        placed->hunk = indented(matching, placed);
        patch_note(matching->patch, "%s: indented an edit as the file is", matching->path);
    } else if (leeway == WITHOUT_EMPTY_ENDS) {
        patch_note(matching->patch, "%s: overlooked empty lines around an edit", matching->path);
    }
    placed->loose =
        !hunk_side_matches(matching->patch, &matching->file, placed->hunk, '+', placed->at, false);
    return (!hunk_was_added(matching->patch, &matching->file, placed) && !exhausted(matching)) ||
           refuse(matching, hunk, "seems to be applied already", err);
}

static bool apply_envelope(const struct matching *matching, const struct section *section,
                           struct buffer *result, struct error *err)
{
    struct match *matches = arena_new(struct match, section->count);
    enum leeway *leeways = arena_new(enum leeway, section->count);
    struct placed *all = arena_new(struct placed, section->count);
    for (size_t i = 0, from = 0; i < section->count; i++) {
        const struct hunk *hunk = &section->items[i];
        /* Codex would put it at the end of the file, where its author hardly wants it. */
        if (!hunk->old_count && hunk->anchors.count && !hunk->at_end)
            return refuse(matching, hunk, "has no context to say where it goes", err);
        if (!find_first(matching, hunk, from, &leeways[i], &matches[i], err))
            return false;
        from = matches[i].placed.at + matches[i].placed.hunk->old_count;
    }
    for (size_t i = 0; i < section->count; i++) {
        size_t limit = i + 1 < section->count ? matches[i + 1].placed.at : matching->file.count;
        if (!settle(matching, &matches[i], leeways[i], limit, err))
            return false;
        all[i] = matches[i].placed;
    }
    return hunks_splice(matching->patch, section->to, &matching->file, all, section->count, result,
                        err);
}

static bool apply_blocks(struct matching *matching, const struct section *section,
                         struct buffer *result, struct error *err)
{
    list_each(hunk, section) {
        struct match match;
        enum leeway leeway = AS_WRITTEN;
        if (!hunk->old_count && matching->file.count)
            return refuse(matching, hunk,
                          "has an empty SEARCH, which makes a new file, but the file exists; give "
                          "the lines to replace",
                          err);
        matching->patch->comparisons += COST_OF_REWRITING * result->length;
        *result = (struct buffer){0};
        if (!find_first(matching, hunk, 0, &leeway, &match, err) ||
            !settle(matching, &match, leeway, matching->file.count, err) ||
            !hunks_splice(matching->patch, section->to, &matching->file, &match.placed, 1, result,
                          err) ||
            !lines_split(result->data, result->length, &matching->file, err))
            return false;
    }
    return true;
}

bool hunks_match(struct patch *patch, const struct section *section, const struct lines *file,
                 struct buffer *result, struct error *err)
{
    struct matching matching = {patch, section->from, *file};
    if (!section->whole)
        return patch->form == PATCH_BLOCKS ? apply_blocks(&matching, section, result, err)
                                           : apply_envelope(&matching, section, result, err);
    if (file->count && !section->deletes)
        patch_note(patch, "%s: replaced the file, which the patch adds as if it were new",
                   section->to);
    list_each(item, &section->items[0])
        buffer_add(result, item->line.text, item->line.length);
    return true;
}
