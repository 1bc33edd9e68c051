/* What the files of this folder share. */
#pragma once

#include "inspect/patch/patch.h"

#define UTF8_BOM "\xEF\xBB\xBF"
#define CUT_OFF "the patch looks cut off"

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
struct line line_without_bom(struct line line);
/* `loose` overlooks a byte-order mark, the ending, and white space before it. */
bool line_equal(struct line a, struct line b, bool loose);
bool line_is_fence(struct line line);
bool line_is_list_item(struct line line);
void patch_note(struct patch *patch, const char *format, ...) PRINTF_LIKE(2, 3);

/* decode.c: undoes what terminals, shells and editors do to a whole patch. */
bool patch_decode(const char *bytes, size_t length, struct patch *patch, struct lines *lines,
                  struct error *err);

/* hunk.c */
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

/* splice.c */
struct placed {
    const struct hunk *hunk;
    size_t at;
    size_t leading, trailing; /* lines of context */
    bool loose;
};

/* `all` is in the order of the file. */
bool hunks_splice(struct patch *patch, const char *path, const struct lines *file,
                  const struct placed *all, size_t count, struct buffer *result, struct error *err);
