/* How a language is written and what its constructs mean, so that one reader serves them all. */
#pragma once

#include "inspect/syntax/syntax.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct outline;
struct site;

/* A plain string is a table of words. Any member may be left out. */
struct grammar {
    /* The node types of each kind, besides the conventional ones in kinds.c. Where a form's parts
     * are not the usual ones, they follow its type: "subscript(value,subscript)". */
    const char *kinds[KINDS];

    /* Its text. */
    bool runs_bytes;        /* as they are, whatever a byte-order mark says, and skips NULs */
    bool declares_encoding; /* in a comment on one of the first two lines */
    bool keeps_returns;     /* a carriage return alone ends no line */
    bool indents_blocks;    /* which have no tokens of their own */
    bool ignores_case;
    char verbatim; /* may stand before a name, and means nothing */
    /* At a backslash, even in a comment: adds what is read there, and returns the bytes used. */
    size_t (*read_escape)(const char *at, char **text);

    /* Its names. */
    void (*read_import)(struct outline *outline, struct site *statement);
    const char *const *implied;      /* prefixes that change nothing: `builtins.eval` is `eval` */
    const char *const *held_modules; /* that others hold as members: `shutil.os` is `os` */
    const char *module_table;        /* the prefix of the modules that are loaded */
    const char *importers, *getters; /* return the module, or the member, that a string names */
    const char *lookups;   /* methods that return the member of their object that a string names */
    const char *aliases;   /* members that lead back to their object, as far as calling it goes */
    const char *wrappers;  /* return their first argument, or something that calls it */
    const char *observers; /* only look at their arguments */
    const char *harmless;  /* options that change nothing about what is run */
    const char *concatenation;
    bool statement_scopes; /* what an `if` or a loop declares is its own */
    bool strings_are_callable;
    /* Methods cannot see their class's names, and a built-in stays visible until the file has
     * really replaced it. */
    bool late_binding;

    /* What runs. */
    bool returns_last_value, runs_top_level;
    bool (*is_inert)(const struct syntax *syntax, TSNode node);
    /* Tests, and their helpers, inside a file of the product. */
    bool (*is_test_code)(const struct syntax *syntax, TSNode node);
    /* The expression inside a cast that exists for the type checker alone, or else the node. */
    TSNode (*without_cast)(const struct syntax *syntax, TSNode node);
    /* A statement that only fills the body of a function which nothing is meant to call. */
    bool (*is_stub)(const struct syntax *syntax, TSNode statement);
    /* Of a method, by the text of its class's header and of its own definition. */
    bool (*is_abstract)(const char *header, const char *definition);
    /* By the language's rules or its custom, no other file can call the function. Without this,
     * that is a name that starts with `_` or `#`, or a definition with `private_mark`. */
    bool (*is_private)(const struct syntax *syntax, TSNode function, const char *qualified);
    const char *private_mark;
};
