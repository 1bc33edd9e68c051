/* How a language writes probes, and where it allows them. A plain string is a table of words.
 *
 * In a template, @PATH@ is the mark's file, @NUMBER@ the probe's, @NAME@ an identifier of its own,
 * @FILE@ one of the source file's, @IF@ a comparison that is true when a trap is armed, @DO@ the
 * mark or the trap, @CODE@ the code that is probed, and @LINE@ and @INDENT@ that code's line and
 * indentation. */
#pragma once

#include "inspect/languages/language.h"

struct probing {
    /* What a probe does. A mark creates @PATH@ and changes nothing else. A trap fails if @IF@. */
    const char *mark, *trap;
    const char *prelude;  /* once in a file with marks: first, or after its `prelude_follows` */
    const char *epilogue; /* at the end of the file, for each mark */
    const char *prelude_follows;

    /* How it joins the code. */
    const char *statement;         /* ahead of a statement in a list of them */
    const char *own_line;          /* the same for `line_starters` */
    const char *around_statement;  /* for a branch that is one statement */
    const char *around_expression; /* for a condition, or a body that is one expression */
    /* Outside functions, where statements may not stand: runs when the code is loaded. */
    const char *on_load;
    bool loads_last; /* that goes at the end of the file */
    /* Where there is no such thing: fails the build, ahead of a declaration. */
    const char *breaker;

    /* Where it may stand. */
    const char *lists;         /* hold statements that run one after another */
    const char *namespaces;    /* and these the declarations outside functions */
    const char *labels;        /* patterns for what is in a list, and is no statement */
    const char *clauses;       /* parts of a statement, besides IS_CLAUSE: the probe goes inside */
    const char *line_starters; /* nothing may precede them on their line */
    const char *deferred;      /* run later, as functions do */
    const char *initialisers;  /* parts of a signature that do work, though the body is empty */
    const char *executing;     /* parts of a declaration that no compiler can vouch for */
    bool falls_through;        /* from a label with no statements to the next */
    const char *shared;        /* words of a declaration that others use without running its file */

    /* Each of these may be NULL. */
    bool (*stays_first)(const struct outline *outline, struct site *statement);
    /* A template in place of `around_statement` or `around_expression`, or NULL. */
    const char *(*around)(const struct outline *outline, struct site *code);
    /* A template to stand ahead of a declaration that is `executing`, and run with it; or NULL. */
    const char *(*with_declaration)(const struct outline *outline, struct site *declaration);
    bool (*refuses_marks)(const struct outline *outline, struct site *function);
    /* The attributes that may leave it out of the build, which its probe needs too; or "". */
    const char *(*conditions)(const struct outline *outline, struct site *site);
    const char *attributes; /* stand ahead of a statement, and belong to it */
    /* It never runs, and yet the build or the loading of its file can fail on it. */
    bool (*is_declaration)(const struct outline *outline, struct site *site);
};

static inline const struct probing *probing_of(const struct outline *outline)
{
    return outline->syntax->language->probing;
}

static inline bool is_deferred(const struct outline *outline, const struct site *site)
{
    return site_is_function(site) || site_is(site, probing_of(outline)->deferred);
}

/* What it runs; NULL if it has no body. */
static inline struct site *deferred_body(struct site *site)
{
    if (site_is_function(site))
        return site_part(site, "body");
    struct site *body = site_part(site, "body|0");
    return site_is_function(body) ? site_part(body, "body") : body;
}

/* Whether the declaration that holds it has one of the words ahead of its first `=`. */
bool declared_with(const struct outline *outline, const struct site *site, const char *words);

extern const struct probing python_probing, script_probing, go_probing, rust_probing, c_probing,
    java_probing, ruby_probing, shell_probing, php_probing, csharp_probing;
