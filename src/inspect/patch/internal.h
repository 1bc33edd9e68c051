/* What the files of this folder share. */
#pragma once

#include "inspect/patch/patch.h"

#define UTF8_BOM "\xEF\xBB\xBF"
#define CUT_OFF "the patch looks cut off"
#define MOST_SECTIONS 100000
#define MOST_COMPARISONS 200000000

/* lines.c */
bool lines_split(const char *bytes, size_t length, struct lines *lines, struct error *err);
/* An empty line with no ending, past the last. */
struct line line_at(const struct lines *lines, size_t at);
bool line_starts(struct line line, const char *prefix);
bool line_ends(struct line line, const char *suffix);
bool byte_in(char byte, const char *set);
/* Without its ending and the white space before that. */
struct line line_trimmed(struct line line);
/* The trimmed text after the first `skip` bytes. */
const char *line_text(struct line line, size_t skip);
/* Without up to `most` spaces and tabs at its start. */
struct line line_dedented(struct line line, size_t most);
/* Without white space at either end. */
struct line line_bare(struct line line);
struct line line_without_bom(struct line line);
/* `loose` overlooks a byte-order mark, the ending, and white space before it. */
bool line_equal(struct line a, struct line b, bool loose);
bool line_is_fence(struct line line);
bool line_is_list_item(struct line line);
void patch_note(struct patch *patch, const char *format, ...) PRINTF_LIKE(2, 3);

/* decode.c: undoes what terminals, shells and editors do to a whole patch. */
bool patch_decode(const char *bytes, size_t length, struct patch *patch, struct lines *lines,
                  struct error *err);

/* forms.c */
/* Whether a patch of some form can start at this line, and of which. */
bool form_starts_at(const struct lines *lines, size_t at, enum patch_form *form);
/* For a line that the patch's own form would pass over as prose. */
bool check_one_form(const struct patch *patch, const struct lines *lines, size_t at,
                    struct error *err);
bool patch_add_section(struct patch *patch, struct section section, struct error *err);

/* envelope.c */
bool envelope_starts(struct line line);
/* Whether the line names a file of an envelope. */
bool envelope_names_file(struct line line);
bool envelopes_parse(const struct lines *lines, struct patch *patch, struct error *err);

/* blocks.c */
bool block_starts(struct line line);
bool blocks_parse(const struct lines *lines, struct patch *patch, struct error *err);

/* hunk.c */
void hunk_add(struct hunk *hunk, char sign, struct line line);
/* Whether the two lines at `at` are "--- OLD" and "+++ NEW". */
bool names_at(const struct lines *lines, size_t at);
bool signature_at(const struct lines *lines, size_t at);
/* Reads the hunk whose header is at `*at`, and moves past it. */
struct hunk hunk_read(const struct lines *lines, size_t *at, bool generated);
bool hunk_counts_agree(const struct hunk *hunk);

/* names.c */
/* A file name from a header, unquoted and without its time stamp. */
const char *name_read(const char *text);
void names_from_git_header(const char *text, struct section *section);
/* Sets `from` and `to` to plain paths in the tree. */
bool names_resolve(struct patch *patch, struct section *section, target_reader *read,
                   struct error *err);
const char *name_quoted(const char *prefix, const char *path);

/* place.c: the file with the section's hunks applied. */
bool hunks_apply(struct patch *patch, const struct section *section, const struct lines *file,
                 struct buffer *result, struct error *err);

struct placed {
    const struct hunk *hunk;
    size_t at;
    size_t leading, trailing; /* lines of context */
    bool loose;
};

/* With its context counted, and no place yet. */
struct placed hunk_unplaced(const struct hunk *hunk);
/* Whether the hunk's lines, but for those with the sign `skipped`, are the file's from `at` on. */
bool hunk_side_matches(struct patch *patch, const struct lines *file, const struct hunk *hunk,
                       char skipped, size_t at, bool loose);
/* For a hunk that only adds at one end of its context, and so still fits once it is applied. */
bool hunk_was_added(struct patch *patch, const struct lines *file, const struct placed *placed);

/* match.c: as hunks_apply, for the forms that have no line numbers. */
bool hunks_match(struct patch *patch, const struct section *section, const struct lines *file,
                 struct buffer *result, struct error *err);

/* nearest.c: the end of a message, which shows the file where it is most like `wanted`. */
const char *nearest_text(const struct lines *file, const struct lines *wanted);

/* splice.c */
/* `all` is in the order of the file. */
bool hunks_splice(struct patch *patch, const char *path, const struct lines *file,
                  const struct placed *all, size_t count, struct buffer *result, struct error *err);
