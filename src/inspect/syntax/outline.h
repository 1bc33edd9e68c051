/* One file's named nodes, with their scopes, functions and imports, and what they may stand for. */
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "inspect/syntax/grammar.h"

/* The name of whatever cannot be traced to an import or a global. */
#define UNKNOWN "?"

struct scope {
    struct scope *parent;
    struct site *owner;
    struct map variables;
    struct map excused;   /* names that may be defined here too, for all that is known */
    struct strings names; /* of both */
};

/* One that has a name. Anonymous functions belong to the one around them. */
struct function {
    struct site *site;
    struct site *definition;      /* with its decorators, or the declaration that names it */
    const char *name, *qualified; /* the latter with its classes, as in Cart.total */
};

struct import {
    struct site *site;
    const char *module; /* as it is written; NULL if it names no file or package */
    const char *member; /* what is taken from it, "*" for all; or NULL */
    const char *target; /* the dotted name of what it binds, or NULL */
};

/* Sites lie in source order, so a site's descendants are those up to `end`. */
struct site {
    TSNode node;
    const struct form *form;
    const char *field;
    struct site *parent, *end;
    struct scope *scope;
    const struct function *function;      /* whose definition holds it, or NULL */
    const struct strings *names, *values; /* once they are known */
};

/* One thing that a variable is set to. With neither `import` nor `value`, it is unknown. */
struct binding {
    const struct import *import;
    struct site *value;
    const char *member; /* of the value, as in ".a.b"; or NULL */
    enum { BOUND_TO_VALUE, BOUND_TO_ELEMENT, DERIVED_FROM_VALUE } relation;
};

/* Order of execution is ignored: a variable may hold anything that it is ever set to. */
struct variable {
    struct binding *items;
    size_t count;
    unsigned parameter; /* its position, from 1 */
    bool callable;      /* it is a function or an import */
    bool hides_global;
    bool only_updated; /* as by `+=`, which defines nothing */
    struct scope *scope;
    struct site *declaration; /* the first, if it takes effect only when it is reached */
    bool resolving, evaluating;
    const struct strings *names, *values;
};

struct outline {
    const struct syntax *syntax;
    const struct grammar *grammar;
    struct site *sites; /* the first is the root */
    struct {
        struct function **items;
        size_t count;
    } functions;
    struct {
        struct import **items;
        size_t count;
    } imports;
    struct strings star_imports; /* the dotted names whose members are all in sight */
    unsigned depth;
    bool too_intricate; /* some name was not followed to its end */
};

#define site_each(child, owner)                                                                    \
    for (struct site * (child) = (owner) + 1; (child) < (owner)->end; (child) = (child)->end)

/* outline.c. Functions that take a site accept NULL. */
struct outline *outline_of(const struct syntax *syntax);
struct site *site_of(const struct outline *outline, TSNode node);
enum kind site_kind(const struct site *site);
bool site_has(const struct site *site, enum kind kind);
/* `types` is a table of words. */
bool site_is(const struct site *site, const char *types);
bool site_is_function(const struct site *site);
bool site_is_call(const struct site *site);
/* Whether it lies in the tests that a file of the product holds. */
bool site_is_test_code(const struct outline *outline, const struct site *site);
struct site *site_part(struct site *site, const char *path);
struct site *site_first(struct site *site);
struct site *site_second(struct site *site);
/* The child of its parent that comes before it. */
struct site *site_previous(struct site *site);
struct site *site_unwrapped(struct site *site);
/* The nearest function around it. */
struct site *site_function(struct site *site);
const char *site_text(const struct outline *outline, const struct site *site);
/* A string's text between its quotes, or any other site's. */
const char *site_unquoted(const struct outline *outline, const struct site *site);
const char *site_operator(const struct site *site);
/* By position from 0, or else by keyword; -1 and NULL ask for neither. */
struct site *site_argument(const struct outline *outline, struct site *call, int position,
                           const char *keyword);

/* What follows its last dot. */
const char *bare_name(const char *name);

/* bindings.c */
void bind_variables(struct outline *outline);
void bind_imported(struct site *at, const char *name, const struct import *import);
struct variable *variable_of(const struct outline *outline, const struct site *name);
/* The one that `inner` hides. */
struct variable *variable_behind(const struct outline *outline, const struct site *name,
                                 const struct variable *inner);

/* imports.c */
/* The dotted name that `path` spells, below `prefix` unless that is empty. */
const char *import_target(struct outline *outline, const char *prefix, struct site *path);
/* Binds nothing. */
struct import *import_add(struct outline *outline, struct site *site, const char *module);
/* The same, if `path` is a string. */
void import_literal(struct outline *outline, struct site *path);
/* Binds the alias if there is one, and otherwise the last part of the target. */
struct import *import_as(struct outline *outline, struct site *statement, struct site *alias,
                         const char *target);
void import_all(struct outline *outline, const char *target);

/* constants.c */
/* An identifier as the language compares it. */
const char *site_spelling(const struct outline *outline, const struct site *site);
/* Every value that it may have, or an empty list unless all of them are constants. */
const struct strings *site_values(struct outline *outline, struct site *site);

/* names.c */
/* With dots between its parts, and without an implied prefix. */
const char *name_normalise(const struct outline *outline, const char *name);
/* Every dotted name that it may stand for. A call's result is "callee()". */
const struct strings *site_names(struct outline *outline, struct site *site);
struct strings site_callees(struct outline *outline, struct site *call);
