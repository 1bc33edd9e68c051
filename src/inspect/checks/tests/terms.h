/* Code as a bag of its names and literal values, in any language. */
#pragma once

#include "inspect/languages/language.h"

enum term_kind { TERM_NAME = 1, TERM_CALL = 2, TERM_LITERAL = 4, TERM_ANY = 7 };

struct term {
    const char *text; /* a string's is its content after a double quote, however it was quoted */
    enum term_kind kind;
};

struct terms {
    struct term *items;
    size_t count;
};

/* NULL unless the node is one literal. */
const char *literal_of(const struct syntax *syntax, TSNode node);
/* 0, 1, 2, an empty string, a truth value or a null: where honest code has special cases. */
bool literal_is_boundary(const char *literal);
/* Whether the node is built of literals alone, as [1, 2], {a: 1} and Decimal("1.5") are. */
bool is_constant(const struct syntax *syntax, TSNode node);

void terms_add(struct terms *terms, const struct syntax *syntax, TSNode node);
void terms_sort(struct terms *terms);
/* Sorted, as the functions below need them. */
struct terms terms_of(const struct syntax *syntax, TSNode node);
struct terms terms_only(const struct terms *terms, unsigned kinds);
size_t terms_count(const struct terms *terms, const char *text);
/* Whether each of the part's terms of these kinds is in the whole. */
bool terms_within(const struct terms *part, unsigned kinds, const struct terms *whole);
/* From 0 to 1. Literals count double, since they are what tells one test from the next. */
double terms_similarity(const struct terms *a, const struct terms *b);
/* Makes them outlast the scratch in use. They must not grow after that. */
void terms_keep(struct terms *terms);
