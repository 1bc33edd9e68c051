/* The predicates of a rule's query. docs/danger.md describes each. */
#pragma once

#include "inspect/checks/danger/rules.h"
#include "inspect/project/changes.h"
#include "inspect/syntax/outline.h"

/* One version of a file, under inspection. */
struct subject {
    const struct changed_file *file;
    struct outline *outline;
    double deadline;
};

struct question {
    struct subject *subject;
    struct site *site;
    const struct strings *operands;
    const regex_t *regex;
};

struct predicate_type {
    const char *name;
    bool (*holds)(const struct question *question);
    enum {
        OPERANDS_NONE,
        OPERANDS_WORDS, /* globs, which can only match if the file has their words */
        OPERANDS_GLOBS,
        OPERANDS_REGEX,
    } operands;
};

/* Ends with a zeroed row. */
extern const struct predicate_type predicate_types[];

/* Fills in the pattern's predicates from its text. */
bool predicates_parse(struct pattern *pattern, struct error *err);
bool predicate_compile(struct predicate *predicate, struct error *err);
/* The file's words, each between newlines, with those that constants spell. */
const char *vocabulary_of(struct outline *outline);
/* False if the pattern cannot match in a file with this vocabulary. */
bool pattern_may_match(const struct pattern *pattern, const char *vocabulary);
