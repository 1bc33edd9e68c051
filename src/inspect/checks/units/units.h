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

/* A statement whose execution vouches for a change. */
struct witness {
    TSNode node;
    struct lines lines; /* without those of its nested blocks */
};

struct witnesses {
    struct witness *items;
    size_t count;
};

/* A function, or a file's top level. Anonymous functions belong to the unit around them. */
struct changed_unit {
    const char *name;     /* with its class, as in Cart.total; "top level" for that */
    TSNode node;          /* the function, or the root */
    unsigned line;        /* where to report it */
    unsigned first, last; /* its body; 0 for a top level */
    bool is_unpaired;     /* a function that the other version does not have */
    struct lines lines;   /* sorted; executing any of them vouches for the change */
    struct witnesses witnesses;
    bool needs_probe; /* its lines can count as executed although it did not run */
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
/* The same as the tests have to execute them. An anonymous function outside any other is a unit of
 * its own, and a file in which only declarations changed has to be built or loaded. */
struct changed_units units_to_execute(const struct outline *before, const struct outline *after);

/* Adds a unit unless it has no lines. `signature_end` runs when the function is defined, so it
 * stays among them only if it is all there is. */
void units_add(struct changed_units *units, struct changed_unit unit, unsigned signature_end);
void unit_add_witness(struct changed_unit *unit, struct witness witness);
/* With its first line alone. */
struct witness witness_at(TSNode node);
