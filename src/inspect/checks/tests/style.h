/* How a language's tests are written. */
#pragma once

#include "inspect/languages/language.h"

/* Tables of words: the last of a call such as expect(a).toBe(b), by what it pins down. */
struct assertion_words {
    const char *exact, *loose, *truth, *error;
    const char *conditions;     /* take a condition, which decides their strength */
    const char *filler;         /* the library's other words, which say nothing of the test */
    const char *approximations; /* among the operands, they make an exact comparison loose */
    /* Where those that do not start with "assert" count. */
    const char *receivers; /* on these objects */
    const char *bare;      /* these alone too */
    const char *anywhere;  /* these on any object */
    const char *chained;   /* methods that assert something of any object, and return it */
    const char *any_error; /* the classes of which every error is one */
};

/* A test that a language finds in its own way. */
struct sighting {
    const char *name;
    const struct syntax *syntax;
    TSNode node, body;
};

/* A plain string is a table of words. Any member may be left out. */
struct test_style {
    const char *names;              /* globs: of the functions and methods that are tests */
    const char *attributes, *marks; /* node types, and globs of those names that mark a test */
    const char *declarers;          /* calls that take a test's title and its function */
    const char *groupers;           /* the same for a group of tests */
    bool (*recognise)(const struct outline *outline, struct site *site, struct sighting *test);
    /* Whether it gives the test in it, or the test that it is, several rows of arguments. */
    bool (*feeds)(const struct outline *outline, struct site *site);
    bool in_product; /* tests may lie in any file */
    /* Without these, a test is renamed only if it keeps every name and literal. */
    const struct assertion_words *assertions;
    bool reports_weakening;
    bool asserts_by_message; /* an assertion's literals are its message; the values lie around it */
};
