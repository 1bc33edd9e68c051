/* Code that gives a fixed answer to a fixed input: a branch on literals, or a table of them. */
#pragma once

#include "inspect/checks/tests/terms.h"

struct answer {
    unsigned line;
    size_t
        place; /* in the outline: of a branch, or of the table or switch that it is an entry of */
    const char *function; /* the innermost named one around it, or NULL */
    const char *subject;  /* the shape of what a branch looks at; NULL in a table */
    struct terms inputs, outputs;
};

struct answers {
    struct answer *items;
    size_t count;
};

/* In source order. `outline` may be NULL. */
struct answers answers_in(const struct outline *outline);
/* A quick look, at just the lines that `before` does not have as often. `before` may be NULL. */
bool may_add_answers(const struct outline *before, const struct outline *after);
