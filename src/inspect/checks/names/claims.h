/* What one file defines, and what it takes for granted about the world outside it. */
#pragma once

#include "common/map.h"
#include "inspect/languages/language.h"

/* That a global name exists; or that a module does, and has this chain of members. */
struct claim {
    const char *name;   /* NULL for a module */
    const char *module; /* as it is written */
    struct strings members;
    unsigned line;
    bool is_lazy;                   /* loading the file does not need it */
    const struct name_scope *scope; /* where a name is used */
};

struct claims {
    struct claim *items;
    size_t count;
};

struct module_facts {
    struct claims claims;
    struct strings exports;
    struct strings stars; /* modules whose exports it passes on */
    bool is_open;         /* it may have exports that cannot be seen */
    bool is_script;       /* JavaScript that shares one global scope with other files */
    bool is_commonjs;
};

struct module_facts python_facts(const struct syntax *syntax);
struct module_facts script_facts(const struct syntax *syntax);
/* Fills in the exports of a JavaScript or TypeScript file. */
void script_exports(const struct syntax *syntax, struct module_facts *facts);
/* The names that a declaration or a pattern of it binds. */
void script_bound_names(TSNode node, struct nodes *names);

struct name_scope {
    struct name_scope *outer;
    struct map bindings; /* to the claim of the import, or to an empty one */
    struct strings names;
    bool is_class; /* whose names its functions do not see */
};

/* A name where it is read, with the attributes that follow it. */
struct use {
    const char *name;
    struct strings members;
    unsigned line;
    const struct name_scope *scope;
};

struct uses {
    struct use *items;
    size_t count;
};

struct name_scope *scope_inside(struct name_scope *outer);
/* `import` is NULL unless the name stands for a module, or for a member of one. */
void scope_bind(struct name_scope *scope, const char *name, const struct claim *import);
struct strings scope_visible_names(const struct name_scope *scope);
/* Adds a claim for each use of a member of an import and, if `scopes_are_known`, for each name
 * that no scope has and that `is_predefined` denies. */
void claim_uses(const struct uses *uses, bool scopes_are_known, bool (*is_predefined)(const char *),
                struct claims *claims);

bool is_python_builtin(const char *name);
bool is_python_standard_module(const char *name);
struct strings python_standard_modules(void);
bool is_script_global(const char *name);
bool is_node_module(const char *name);
struct strings node_modules_built_in(void);
