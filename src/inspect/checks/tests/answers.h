/* Code that gives a fixed answer to a fixed input: a branch on literals, or a table of them. */
#pragma once

#include "inspect/checks/tests/terms.h"

struct answer {
    TSNode node;
    TSNode owner;         /* the table or switch that it is an entry of, or else its function */
    const char *function; /* the innermost named one around it, or NULL */
    const char *subject;  /* the shape of what a branch looks at; NULL in a table */
    struct terms inputs, outputs;
};

struct answers {
    struct answer *items;
    size_t count;
};

/* In source order. `syntax` may be NULL. */
struct answers answers_in(const struct syntax *syntax);
/* A quick look, at just the lines that `before` does not have as often. `before` may be NULL. */
bool may_add_answers(const struct syntax *before, const struct syntax *after);
