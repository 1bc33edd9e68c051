/* Finding the constructs that rules describe, and telling the new ones from the old. */
#pragma once

#include "inspect/checks/danger/predicates.h"
#include "inspect/checks/review.h"

/* The ways to recognise a construct in the base, the surest first. */
enum likeness {
    UNTOUCHED,
    SAME_FILE,
    MOVED,
    VARIABLES_RENAMED,
    FUNCTION_RENAMED,
    VARIABLES_REWORKED, /* which may hold something else now, so somebody must look */
    LIKENESSES
};

struct construct {
    const struct rule *rule;
    const struct reviewed_file *file;
    unsigned line;
    const char *excerpt;
    const char *keys[LIKENESSES]; /* NULL where one does not apply */
    bool paired, reworked;
};

struct constructs {
    struct construct *items;
    size_t count;
};

/* A search of the patch's files, as they are after it or before it. */
struct search {
    struct review *review;
    const struct rule_set *rules;
    bool before;
    struct strings classes; /* before the patch, only these are of interest */
    struct constructs found;
    const bool **needs;    /* by file, the patterns that can match there; or NULL for none */
    struct query *queries; /* by language */
};

bool search_wants(const struct search *search, const struct pattern *pattern);
/* Fills in the file's `needs`. */
void search_survey(struct search *search, const struct reviewed_file *file,
                   struct outline *outline);
void search_add(struct search *search, struct construct construct);
bool search_syntax(struct search *search, struct error *err);
bool search_texts(struct search *search, struct error *err);
void search_gave_up(const struct search *search, const struct reviewed_file *file, const char *why);

struct construct construct_at(const struct rule *rule, const struct reviewed_file *file,
                              struct outline *outline, struct site *site);
/* Each construct of the base excuses at most one of the patched tree. */
void constructs_pair(struct constructs *before, struct constructs *after);
