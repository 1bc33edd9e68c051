/* What a node's type may mean, in any language. */
#pragma once

#include <stdint.h>

enum kind {
    /* A type has one form. The comments name the form's first and second parts. */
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
    FORM_BLOCK,    /* has a scope of its own */
    FORM_IF,       /* condition, consequence */
    FORM_RETURN,
    FORM_OUTER, /* declares its names to be the file's, or an outer function's */
    FORM_UNBIND,
    /* It may also have any number of traits. */
    IS_IMPORT,      /* or may be one: the grammar's read_import decides */
    IS_HOISTED,     /* declares names that reach out of their block */
    IS_NAMER,       /* lends its name, or just its text, to a function that ends it */
    IS_OWNER,       /* qualifies the names of its functions, as a FORM_CLASS does */
    IS_BODY,        /* holds statements and nothing else */
    IS_CASE,        /* holds statements after a label */
    IS_CLAUSE,      /* is a statement of its own, though not named *_statement */
    IS_INERT,       /* never runs */
    IS_TRANSPARENT, /* means no more than its children */
    IS_TUPLE,       /* is the same with brackets and without */
    IS_TOKEN,       /* counts as one, as a string does */
    IS_CHARACTER,
    IS_SCALAR, /* a number, a truth value or a null */
    IS_COLLECTION,
    IS_CALL, /* whose first child is its callee, and whose last holds its arguments */
    IS_ARGUMENTS,
    IS_OPERATION,
    IS_EFFECT, /* a statement without which the code still compiles */
    IS_RAISE,
    IS_LOOP,
    IS_BRANCH,
    IS_ARM,    /* of a switch */
    IS_ENTRY,  /* of a table: a key and a value */
    IS_ENDING, /* comes to what its last child does */
    IS_PARENTHESES,
    IS_TABLE, /* may hold the rows of a table of cases */
    IS_ROW,
    KINDS
};

/* A part is a path of field names and child numbers, such as "declarator.0". "$" is the last
 * child, and "|" separates paths to try in turn. */
struct form {
    enum kind kind;
    const char *first, *second;
    uint64_t kinds; /* a bit for the form and for each trait */
};
