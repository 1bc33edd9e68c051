/* One file's named nodes, with their scopes and what they may stand for. */
#pragma once

#include "common/buffer.h"
#include "common/map.h"
#include "inspect/checks/danger/forms.h"

/* The name of whatever cannot be traced to an import or a global. */
#define UNKNOWN "?"

struct scope {
    struct scope *parent;
    struct site *owner;
    struct map variables;
};

/* Sites lie in source order, so a site's descendants are those up to `end`. */
struct site {
    TSNode node;
    const struct form *form;
    const char *field;
    struct site *parent, *end;
    struct scope *scope;
    const struct strings *names, *values; /* once they are known */
};

/* One thing that a variable is set to. With neither `imported` nor `value`, it is unknown. */
struct binding {
    const char *imported;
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
    struct scope *scope;
    struct site *declaration; /* the first, if it takes effect only when it is reached */
    bool resolving, evaluating;
    const struct strings *names, *values;
};

struct outline {
    const struct syntax *syntax;
    const struct semantics *semantics;
    struct site *sites; /* the first is the root */
    struct strings imports, star_imports;
    unsigned depth;
    bool too_intricate; /* some name was not followed to its end */
};

#define site_each(child, owner)                                                                    \
    for (struct site * (child) = (owner) + 1; (child) < (owner)->end; (child) = (child)->end)

/* outline.c. Functions that take a site accept NULL. */
struct outline *outline_open(const struct syntax *syntax);
void outline_close(struct outline *outline);
struct site *site_of(const struct outline *outline, TSNode node);
enum form_kind site_kind(const struct site *site);
bool site_is(const struct site *site, const char *type);
bool site_is_function(const struct site *site);
bool site_is_call(const struct site *site);
struct site *site_part(struct site *site, const char *path);
struct site *site_first(struct site *site);
struct site *site_second(struct site *site);
struct site *site_unwrapped(struct site *site);
/* The nearest function around it. */
struct site *site_function(struct site *site);
const char *site_text(const struct outline *outline, const struct site *site);
const char *site_operator(const struct site *site);
/* By position from 0, or else by keyword; -1 and NULL ask for neither. */
struct site *site_argument(const struct outline *outline, struct site *call, int position,
                           const char *keyword);

/* bindings.c */
void bind_variables(struct outline *outline);
void bind_imported(struct site *at, const char *name, const char *target);
struct variable *variable_of(const struct outline *outline, const struct site *name);
/* The one that `inner` hides. */
struct variable *variable_behind(const struct outline *outline, const struct site *name,
                                 const struct variable *inner);

/* imports.c */
typedef void import_binder(struct outline *outline, struct site *statement);
import_binder bind_python_import, bind_javascript_import, bind_go_import, bind_rust_import,
    bind_java_import, bind_php_import, bind_csharp_import;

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
