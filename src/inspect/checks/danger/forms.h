/* What each language's node types mean, so that one resolver serves them all. */
#pragma once

#include "inspect/languages/language.h"

/* The comments name the parts that a form's `first` and `second` lead to. */
enum form_kind {
    FORM_OTHER,
    FORM_NAME,
    FORM_MEMBER,      /* object, member */
    FORM_INDEX,       /* object, index */
    FORM_CALL,        /* callee, arguments */
    FORM_METHOD_CALL, /* receiver, method */
    FORM_KEYWORD,     /* name, value: a named argument, or an entry of a table */
    FORM_WRAPPER,     /* the expression whose value it has */
    FORM_CHOICE,      /* either value */
    FORM_BINARY,      /* left, right */
    FORM_STRING,
    FORM_LITERAL,
    FORM_JOIN, /* strings side by side */
    FORM_LIST,
    FORM_HOLDER,   /* hands its children on as values */
    FORM_DECLARE,  /* pattern, value */
    FORM_ASSIGN,   /* pattern, value */
    FORM_UPDATE,   /* pattern, operand */
    FORM_LOOP,     /* pattern, collection */
    FORM_FUNCTION, /* name, parameters */
    FORM_METHOD,   /* name, parameters: its name is no variable */
    FORM_CLASS,    /* name */
    FORM_BLOCK,
    FORM_IF, /* condition, consequence */
    FORM_RETURN,
    FORM_IMPORT,
    FORM_OUTER, /* declares its names to be the file's, or an outer function's */
    FORM_UNBIND,
};

/* A part is a path of field names and child numbers, such as "declarator.0". "$" is the last
 * child, and "|" separates paths to try in turn. */
struct form {
    const char *types; /* separated by spaces */
    enum form_kind kind;
    const char *first, *second;
};

struct outline;
struct site;

struct semantics {
    const char *languages[3];
    const struct form *forms; /* ends with a zeroed row */
    void (*bind_import)(struct outline *outline, struct site *statement);
    /* Prefixes that change nothing: `builtins.eval` is `eval`. */
    const char *const *implied;
    /* Functions that return the module, or the member, that a string names. */
    const char *const *importers, *const *getters;
    /* Methods that return the member of their object that a string names. */
    const char *const *lookups;
    /* Modules that others hold as members: `shutil.os` is `os`. */
    const char *const *held_modules;
    const char *concatenation;
    bool statement_scopes; /* what an `if` or a loop declares is its own */
    bool strings_are_callable, ignores_case;
    bool returns_last_value;
    /* Python's rules: methods cannot see their class's names, and a built-in stays visible until
     * the file has really replaced it. */
    bool late_binding;
};

const struct semantics *semantics_of(const struct language *language);
/* Never NULL. */
const struct form *form_of(const struct semantics *semantics, const char *type);
