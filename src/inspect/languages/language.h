/* All that testcell knows of one language. Each is a folder here, and a row in table.c. */
#pragma once

#include "inspect/syntax/outline.h"

struct language {
    const char *name;
    /* Tables of words: extensions and whole names of files, and the programs of shebangs. */
    const char *files, *interpreters;
    const TSLanguage *(*parser)(void);
    /* For a name that two languages share: what the file is really in, which may be NULL. */
    const struct language *(*by_content)(const char *path, const char *bytes, size_t length);
    const struct grammar *grammar; /* syntax/grammar.h */
    const struct probing *probing; /* checks/units/probing.h */
    /* Each of these may be NULL. */
    const struct layout *layout;    /* project/layout.h; dialects of one language share it */
    const struct test_style *tests; /* checks/tests/style.h */
    const struct resolver
        *names; /* checks/names/world.h; without it, they are left to a compiler */
    const struct ecosystem *ecosystem;         /* dependencies/install.h */
    const struct framework *const *frameworks; /* frameworks/framework.h; ends with NULL */
    const struct spelling *mutations;          /* checks/deep/operators.h */
    const struct recorder *recorder;           /* checks/deep/calls.h */
    const struct placer *placer;               /* prove/placement.h */
};

/* Ends with NULL. A language with two parsers, as TypeScript has for TSX, comes twice. */
extern const struct language *const languages[];
#define languages_each(name)                                                                       \
    for (const struct language *const *name##_at = languages, *name; (name = *name##_at);          \
         name##_at++)

const struct language *language_named(const char *name);
/* By the name, or else by the shebang. `bytes` may be NULL. NULL for a file in no language of ours.
 */
const struct language *language_of(const char *path, const char *bytes, size_t length);
/* Fails, saying why, for source that is too large, too deep or too slow. A tree with syntax errors
 * is a success. */
bool syntax_parse(const struct language *language, const char *bytes, size_t length,
                  struct syntax *syntax, struct error *err);
/* The same, with its outline; NULL where that fails. */
struct outline *outline_parse(const struct language *language, const char *bytes, size_t length,
                              struct error *err);
/* NULL also if `text` is, or is in no language of ours. */
struct outline *outline_read(const char *path, const char *text);
