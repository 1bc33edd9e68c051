/* How a file is made to record its calls. */
#pragma once

#include "inspect/checks/deep/revision.h"

/* A function that can be named from outside its module: at the top level, or in a class there. */
struct callable {
    const char *name; /* as in Cart.total */
    TSNode node;
};

struct callables {
    struct callable *items;
    size_t count;
};

/* A module's text with insertions, which are made in source order. */
struct rewrite {
    const struct syntax *syntax;
    struct buffer text;
    size_t copied;
};

void rewrite_insert(struct rewrite *rewrite, size_t at, const char *text);
/* As a JSON string, which is a literal in most languages. */
const char *quoted_literal(const char *text);

/* How a language's calls are recorded under any test runner, and replayed. */
struct recorder {
    const char *tool;    /* what the name of its interpreter starts with */
    const char *scripts; /* the folder of those that are built in */
    const char *replay;  /* the one of them to run */
    struct callables (*callables)(const struct outline *outline);
    /* Makes the patched file record the calls of these functions. */
    void (*instrument)(struct rewrite *rewrite, const char *path, const struct callables *callables,
                       const char *support);
    struct strings (*roots)(const char *directory); /* that imports start from; may be NULL */
};
