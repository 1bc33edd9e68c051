/* The functions and statements that a patch changed, found by comparing syntax trees. */
#pragma once

#include "inspect/languages/language.h"

struct lines {
    unsigned *items;
    size_t count;
};

struct changed_statement {
    TSNode node;      /* in the patched file */
    struct nodes own; /* its tokens, without those of nested blocks, types and comments */
};

/* A function, or a file's top level. Anonymous functions belong to the unit around them. */
struct changed_unit {
    const char *name;     /* with its class, as in Cart.total; "top level" for that */
    TSNode node;          /* the function, or the root */
    unsigned line;        /* where to report it */
    unsigned first, last; /* its body; 0 for a top level */
    bool is_unpaired;     /* a function that the other version does not have */
    struct lines lines;   /* sorted; executing any of them vouches for the change */
    struct {
        struct changed_statement *items;
        size_t count;
    } statements; /* new or edited, in source order; none for a mere deletion */
};

struct changed_units {
    struct changed_unit *items;
    size_t count;
};

/* `before` is NULL for a new file. */
struct changed_units changed_units(const struct outline *before, const struct outline *after);
