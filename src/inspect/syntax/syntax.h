/* Source as a tree-sitter tree, within bounds on size, depth and time. */
#pragma once

#include "common/text.h"
#include "inspect/syntax/kinds.h"

#include <tree_sitter/api.h>

struct syntax {
    const struct language *language;
    const struct grammar *grammar;
    struct form *forms; /* by symbol, once they are known */
    const char *text;   /* UTF-8, whatever the file's encoding was */
    size_t length;
    TSNode root; /* never deeper than SYNTAX_DEPTH_LIMIT, so it is safe to recurse */
};

#define SYNTAX_DEPTH_LIMIT 1000

/* The work of syntax_parse, in languages/language.h. The tree belongs to the scratch in use. */
bool syntax_read(const TSLanguage *parser, const char *bytes, size_t length, struct syntax *syntax,
                 struct error *err);
/* The clock for time limits, which a busy machine does not run down. */
double syntax_cpu_seconds(void);

/* All of these accept a null node. */
bool node_is(TSNode node, const char *type);
bool node_in(TSNode node, const char *const *types);
#define node_is_any(node, ...) node_in((node), (const char *const[]){__VA_ARGS__, NULL})
bool node_is_comment(TSNode node);
const struct form *node_form(const struct syntax *syntax, TSNode node);
bool node_has(const struct syntax *syntax, TSNode node, enum kind kind);
bool node_is_string(const struct syntax *syntax, TSNode node);
TSNode node_field(TSNode node, const char *field);
const char *node_text(const struct syntax *syntax, TSNode node);
/* Counted from 1. */
unsigned node_line(TSNode node);
unsigned node_last_line(TSNode node);

struct nodes {
    TSNode *items;
    size_t count;
};

/* The named children but for comments, in time linear in their number. */
struct nodes node_children(TSNode node);
/* The same with keywords and punctuation. */
struct nodes node_parts(TSNode node);
/* The node and every named node below it that has one of the types, in source order. */
struct nodes node_find(TSNode node, const char *const *types);
#define node_find_any(node, ...) node_find((node), (const char *const[]){__VA_ARGS__, NULL})
struct nodes node_find_kind(const struct syntax *syntax, TSNode node, enum kind kind);
/* The node's tokens, the same whatever its layout, comments, quote style, trailing commas,
 * optional semicolons and redundant parentheses. */
const char *node_shape(const struct syntax *syntax, TSNode node);
