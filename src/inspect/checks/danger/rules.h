/* The danger rules, read from policy/danger and the operator's files. docs/danger.md has the
 * format. */
#pragma once

#include "common/json.h"

#include <regex.h>

struct rule {
    const char *id, *class, *reason;
    bool mild;    /* honest tests do it too */
    bool allowed; /* unless a list denies it */
};

struct predicate {
    const struct predicate_type *type;
    bool negated;
    const char *capture;
    const char *other_capture;
    /* From `arg.N.KEYWORD`: it is about that argument of the captured call. */
    bool on_argument;
    int position;
    const char *keyword;
    struct strings operands;
    regex_t *regex; /* once it is compiled */
};

/* One way in which a rule matches: a query, or a search in a file's text. */
struct pattern {
    const struct rule *rule;
    enum { PATTERN_QUERY, PATTERN_KEYS, PATTERN_LINES, PATTERN_CHARACTERS } kind;
    const char *origin;     /* file and line */
    struct strings targets; /* a query's languages, or else globs of paths */
    const char *text;
    bool built_in;
    struct {
        struct predicate *items;
        size_t count;
    } predicates;
};

struct rule_set {
    struct pattern *items;
    size_t count;
    struct strings ids, classes, languages;
};

/* `paths` are the operator's files and directories. */
bool rules_load(const struct strings *paths, struct rule_set *set, struct error *err);
/* Fails, with the nearest of the `known`, unless the name is one of them. */
bool rules_know(const struct strings *known, const char *what, const char *name, struct error *err);
