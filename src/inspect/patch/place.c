/* Finds where each hunk goes. */
#include "inspect/patch/internal.h"

#include <stdint.h>
#include <stdlib.h>

#define NOWHERE SIZE_MAX
#define USUAL_CONTEXT 3

struct placing {
    struct patch *patch;
    const struct section *section;
    const struct lines *file;
    long drift; /* of the last hunk from its stated line */
};

bool hunk_side_matches(struct patch *patch, const struct lines *file, const struct hunk *hunk,
                       char skipped, size_t at, bool loose)
{
    for (size_t i = 0; i < hunk->count; i++) {
        patch->comparisons += 1 + hunk->items[i].line.length / 64;
        if (hunk->items[i].sign != skipped &&
            (at >= file->count || !line_equal(hunk->items[i].line, file->items[at++], loose)))
            return false;
    }
    return true;
}

struct placed hunk_unplaced(const struct hunk *hunk)
{
    struct placed placed = {.hunk = hunk};
    while (placed.leading < hunk->count && hunk->items[placed.leading].sign == ' ')
        placed.leading++;
    while (placed.leading + placed.trailing < hunk->count &&
           hunk->items[hunk->count - 1 - placed.trailing].sign == ' ')
        placed.trailing++;
    return placed;
}

bool hunk_was_added(struct patch *patch, const struct lines *file, const struct placed *placed)
{
    const struct hunk *hunk = placed->hunk;
    size_t grown = hunk->new_count - hunk->old_count;
    return hunk->new_count > hunk->old_count && !placed->leading != !placed->trailing &&
           (placed->leading ? placed->at + hunk->old_count < file->count : placed->at > 0) &&
           hunk_side_matches(patch, file, hunk, '-',
                             placed->leading ? placed->at : placed->at - grown, true);
}

static bool fits(const struct placing *placing, const struct placed *placed, size_t at)
{
    return hunk_side_matches(placing->patch, placing->file, placed->hunk, '+', at, placed->loose);
}

static bool refuse(const struct placing *placing, const struct hunk *hunk, const char *why,
                   struct error *err)
{
    return fail(err, "%s: the hunk at line %zu of the patch %s", placing->section->from,
                hunk->patch_line, why);
}

/* The places that the hunk itself points to. As in git, a tool's hunk that has context on one side
 * only belongs at that end of the file. */
static size_t stated_place(const struct placing *placing, const struct placed *placed, bool trusted)
{
    const struct hunk *hunk = placed->hunk;
    size_t end = placing->file->count - hunk->old_count, stated = hunk->old_start - 1;
    if (trusted && placed->leading && !placed->trailing && stated != 0 &&
        fits(placing, placed, end))
        return end;
    if (!hunk->numbered || hunk->old_start == 0)
        return NOWHERE;
    if (fits(placing, placed, stated))
        return stated;
    size_t drifted = stated + (size_t)placing->drift;
    return fits(placing, placed, drifted) ? drifted : NOWHERE;
}

/* Leaves `at` NOWHERE if the hunk fits nowhere. */
static bool search(const struct placing *placing, struct placed *placed, struct error *err)
{
    const struct hunk *hunk = placed->hunk;
    bool trusted = placing->section->generated && hunk_counts_agree(hunk) && !placed->loose;
    placed->at = stated_place(placing, placed, trusted);
    size_t stated = hunk->old_start - 1, nearest = NOWHERE;
    for (size_t at = 0; placed->at == NOWHERE && at + hunk->old_count <= placing->file->count;
         at++) {
        if (placing->patch->comparisons > MOST_COMPARISONS)
            return refuse(placing, hunk, "takes too long to place; make it with 'git diff'", err);
        if (!fits(placing, placed, at))
            continue;
        if (nearest != NOWHERE && !trusted)
            return refuse(placing, hunk,
                          text_format("is ambiguous: it fits at lines %zu and %zu; give it more "
                                      "context, or the right line number",
                                      nearest + 1, at + 1),
                          err);
        if (nearest == NOWHERE || labs((long)(at - stated)) <= labs((long)(nearest - stated)))
            nearest = at;
    }
    if (placed->at == NOWHERE)
        placed->at = nearest;
    return true;
}

static bool explain_misfit(const struct placing *placing, const struct hunk *hunk,
                           struct error *err)
{
    for (size_t at = 0; hunk->new_count > 0 && at < placing->file->count &&
                        placing->patch->comparisons <= MOST_COMPARISONS;
         at++)
        if (hunk->new_count >= hunk->old_count &&
            hunk_side_matches(placing->patch, placing->file, hunk, '-', at, true))
            return refuse(placing, hunk, "seems to be applied already", err);
    if (hunk->numbered && hunk->open_ended && hunk->old_missing > 0)
        return refuse(placing, hunk, "does not match the file, and looks cut off", err);
    return refuse(placing, hunk, "does not match the file; make the patch again on this tree", err);
}

/* A last hunk that is shorter than its header says was miscounted, or has lost its end. */
static bool looks_cut_off(const struct placing *placing, const struct placed *placed)
{
    const struct hunk *hunk = placed->hunk;
    if (!hunk->numbered || !hunk->open_ended || (hunk->old_missing <= 0 && hunk->new_missing <= 0))
        return false;
    size_t end = placed->at + hunk->old_count, blank = 0;
    if (end == placing->file->count)
        return hunk->old_missing <= 0 && !placed->trailing;
    bool even = hunk->old_missing == hunk->new_missing;
    while (end + blank < placing->file->count &&
           line_trimmed(placing->file->items[end + blank]).length == 0)
        blank++;
    if (even && blank >= (size_t)hunk->old_missing) /* trimmed away as trailing space */
        return false;
    size_t usual = placed->leading < USUAL_CONTEXT ? placed->leading : USUAL_CONTEXT;
    return placed->trailing == 0 || placed->trailing < usual ||
           (placing->section->generated && !even);
}

static bool locate(const struct placing *placing, struct placed *placed, struct error *err)
{
    const struct hunk *hunk = placed->hunk;
    size_t length = placing->file->count;
    if (hunk->old_count > length)
        return explain_misfit(placing, hunk, err);
    if (hunk->old_count == 0) {
        placed->at = length ? hunk->old_start : 0;
        bool trusted = placing->section->generated && hunk->numbered && placed->at <= length;
        return length == 0 || trusted ||
               refuse(placing, hunk, "has no context to say where it goes", err);
    }
    if (!search(placing, placed, err))
        return false;
    placed->loose = placed->at == NOWHERE;
    if (placed->loose && !search(placing, placed, err))
        return false;
    if (placed->at == NOWHERE)
        return explain_misfit(placing, hunk, err);
    return !hunk_was_added(placing->patch, placing->file, placed) ||
           refuse(placing, hunk, "seems to be applied already", err);
}

static bool place(struct placing *placing, struct placed *placed, struct error *err)
{
    const struct hunk *hunk = placed->hunk;
    const char *path = placing->section->to;
    if (!locate(placing, placed, err))
        return false;
    if (looks_cut_off(placing, placed) || (placed->leading == hunk->count && hunk->open_ended))
        return fail(err, CUT_OFF ": the hunk at line %zu, for %s, ends early", hunk->patch_line,
                    path);
    if (!hunk->numbered)
        patch_note(placing->patch, "%s: placed a hunk without line numbers by its context", path);
    else if (!hunk_counts_agree(hunk))
        patch_note(placing->patch, "%s: recounted a hunk whose header had the wrong counts", path);
    if (hunk->numbered && hunk->old_count)
        placing->drift = (long)placed->at - ((long)hunk->old_start - 1);
    return true;
}

static int compare_places(const void *a, const void *b)
{
    const struct placed *left = a, *right = b;
    size_t first = left->at + left->leading, second = right->at + right->leading;
    return (first > second) - (first < second);
}

bool hunks_apply(struct patch *patch, const struct section *section, const struct lines *file,
                 struct buffer *result, struct error *err)
{
    struct placing placing = {patch, section, file, 0};
    struct placed *all = arena_new(struct placed, section->count);
    for (size_t i = 0; i < section->count; i++) {
        all[i] = hunk_unplaced(&section->items[i]);
        if (!place(&placing, &all[i], err))
            return false;
    }
    qsort(all, section->count, sizeof *all, compare_places);
    return hunks_splice(patch, section->to, file, all, section->count, result, err);
}
