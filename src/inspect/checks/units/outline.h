/* A file reduced to what runs: functions, their blocks, and the statements in those. */
#pragma once

#include "inspect/checks/units/units.h"

/* A language's node types, each member a table of words. */
struct dialect {
    const char *language;
    const char *functions;
    const char *namers;      /* lend their name, or just their text, to a function that ends them */
    const char *classes;     /* qualify the names of their functions */
    const char *blocks;      /* hold statements and nothing else */
    const char *cases;       /* hold statements after a label */
    const char *clauses;     /* are statements of their own, though not named *_statement */
    const char *inert;       /* never run */
    const char *transparent; /* mean no more than their children */
    bool (*is_inert)(const struct syntax *syntax, TSNode node, TSNode previous);
    bool runs_top_level;
};

enum kind {
    KNOWN = 1 << 0,
    FUNCTION = 1 << 1,
    NAMER = 1 << 2,
    CLASS = 1 << 3,
    BLOCK = 1 << 4,
    CASE = 1 << 5,
    CLAUSE = 1 << 6,
    STATEMENT = 1 << 7,
    INERT = 1 << 8,
    TRANSPARENT = 1 << 9,
    LITERAL = 1 << 10,
    PUNCTUATION = 1 << 11,
};

const struct dialect *dialect_of(const struct language *language);
/* The kinds that the node's type has. */
unsigned dialect_kind_of(const struct dialect *dialect, TSNode node);
/* The expression inside a cast that exists for the type checker alone, or else the node. */
TSNode without_type_cast(const struct syntax *syntax, TSNode node);

struct block {
    struct statement **items;
    size_t count;
};

/* Equal likenesses are the same pointer. */
enum likeness { SAME_THROUGHOUT, SAME_HEADER, SAME_TYPE, LIKENESSES };

struct statement {
    TSNode node;
    struct nodes own;
    bool only_keywords; /* as in `else` or `try`, whose lines coverage tools pass over */
    const char *likeness[LIKENESSES];
    struct {
        struct block *items;
        size_t count;
    } blocks;
};

struct function {
    const char *name, *qualified;
    TSNode node;
    struct statement *definition; /* the signature */
    struct block body;
};

struct outline {
    struct block top;
    struct {
        struct function *items;
        size_t count;
    } functions;
    TSNode first_definition; /* of any function, listed or not */
};

/* Leaves out the functions whose text is the same in both. `before` may be NULL. */
void outline_both(const struct syntax *before, const struct syntax *after, struct outline *old,
                  struct outline *new);
