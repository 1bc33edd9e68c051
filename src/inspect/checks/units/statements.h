/* A file reduced to what runs: functions, their blocks, and the statements in those. */
#pragma once

#include "inspect/checks/units/units.h"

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

struct body {
    const struct function *function;
    struct statement *signature;
    struct block block;
    struct body *partner; /* its other version, once that is found */
};

struct bodies {
    struct block top;
    struct body *items;
    size_t count;
    TSNode first_definition; /* of any function, listed or not */
};

/* Leaves out the functions whose text is the same in both. `before` may be NULL. */
void bodies_of(const struct outline *before, const struct outline *after, struct bodies *old,
               struct bodies *new);
/* Types, comments, and the tests inside a file of the product. */
bool never_runs(const struct syntax *syntax, TSNode node);
