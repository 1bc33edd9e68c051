/* What one file defines, and what it takes for granted about the world outside it. */
#pragma once

#include "inspect/languages/language.h"

/* That a global name exists; or that a module does, and has this chain of members. */
struct claim {
    const char *name;   /* NULL for a module */
    const char *module; /* as it is written */
    struct strings members;
    const char *key; /* the same for equal claims */
    unsigned line;
    bool is_lazy;        /* loading the file does not need it */
    const char *nearest; /* the name in sight that it may be a misspelling of, or NULL */
};

struct claims {
    struct claim *items;
    size_t count;
};

struct module_facts {
    struct claims claims;
    struct strings exports;
    const char *inherited;  /* a table of the words that it has besides, or NULL */
    struct strings stars;   /* modules whose exports it passes on */
    struct strings modules; /* all that it imports, though it may be able to do without */
    bool is_open;           /* it may have exports that cannot be seen */
    bool is_script;         /* it shares one global scope with other files */
};

/* What holds for a site and all below it. */
enum context {
    GUARDED = 1, /* the code expects that something here may be absent */
    LAZY = 2,
    UNREAD = 4,    /* its names are no variables, or are not read */
    FOR_TYPES = 8, /* only a type checker is sure to look at it */
};

struct name_reading {
    const struct outline *outline;
    struct module_facts facts;
    bool has_unseen_names; /* so that no name is certainly undefined */
};

struct name_reader {
    bool shares_globals; /* until `read` finds otherwise */
    /* Called for every site, in order. Returns what it adds to the context around it. */
    unsigned (*read)(struct name_reading *reading, struct site *site, unsigned context);
    void (*finish)(struct name_reading *reading);
    /* Whether the code fails if the object lacks this member. */
    bool (*needs_member)(struct site *member);
    /* The module, or member of one, that a variable is bound to. Returns where that is said, or
     * NULL. */
    const struct site *(*module_of)(const struct outline *outline, const struct binding *binding,
                                    struct claim *claim);
    bool (*is_predefined)(const char *name);
};

/* The result outlasts the outline. */
struct module_facts facts_of(const struct outline *outline, const struct name_reader *reader);
/* For a name that the outline does not take for a variable, but that may well be defined in all of
 * `function`, or of the file if that is NULL. */
void name_excuse(struct name_reading *reading, struct site *function, TSNode name);
