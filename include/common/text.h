/* Strings and lists of strings. Results live in the arena. */
#pragma once

#include "common/arena.h"
#include "common/error.h"

#include <stdarg.h>

char *text_copy(const char *text, size_t length);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
char *text_trim(const char *text);
char *text_substitute(const char *text, const char *old, const char *new);
/* Whether `text` is in a NULL-terminated table. */
bool text_in(const char *text, const char *const *table);
#define text_is(text, ...) text_in((text), (const char *const[]){__VA_ARGS__, NULL})
/* "" for one and "s" otherwise. */
const char *plural(size_t count);

/* Valid UTF-8 with no NUL: each byte that is neither becomes U+FFFD. */
char *text_valid_utf8(const char *bytes, size_t length);
/* Outside text made safe for a terminal or a CI log: escapes, other controls (but for newline and
 * tab), bidirectional overrides and the start of a workflow command are spelled out. */
char *text_printable(const char *text);
/* The same on one line. */
char *text_printable_line(const char *text);
/* At most about `limit` bytes, cut between characters, with an ellipsis where it was cut. */
const char *text_shorten(const char *text, size_t limit);
const char *text_last_lines(const char *text, size_t count);
/* One word for sh, quoted only if it has to be. */
const char *text_shell_word(const char *word);

/* A zeroed one is empty. A copy shares its items, so only one of the two may grow. */
struct strings {
    const char **items;
    size_t count;
};

#define strings_each(name, list)                                                                   \
    for (const char **name##_at = (list)->items, *name = NULL;                                     \
         name##_at && name##_at < (list)->items + (list)->count && (name = *name##_at, true);      \
         name##_at++)

/* A list that lasts as long as the enclosing block, and must not grow. */
#define strings_of(...)                                                                            \
    (&(struct strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

void strings_add(struct strings *list, const char *text);
void strings_add_unique(struct strings *list, const char *text);
void strings_add_table(struct strings *list, const char *const *table);
#define strings_add_all(list, ...)                                                                 \
    strings_add_table((list), (const char *const[]){__VA_ARGS__, NULL})
void strings_extend(struct strings *list, const struct strings *more);
/* A new list with the items of both. */
struct strings strings_concat(const struct strings *first, const struct strings *second);
bool strings_contain(const struct strings *list, const char *text);
void strings_sort(struct strings *list);
char *strings_join(const struct strings *list, const char *separator);
/* Empty pieces are kept. */
struct strings text_split(const char *text, char separator);
/* The pieces between any of the separators, but for empty ones. */
struct strings text_words(const char *text, const char *separators);
/* A NULL-terminated copy, for exec. */
char **strings_vector(const struct strings *list);
/* The candidate that `word` is most likely a misspelling of, or NULL if none is close. */
const char *strings_nearest(const struct strings *candidates, const char *word);

/* Writes "PROGRAM: MESSAGE" to standard error, with control characters made visible. */
void error_print(const char *program, const struct error *err);
