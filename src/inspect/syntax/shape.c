/* A node's tokens, without what a formatter may change. */
#include "common/buffer.h"
#include "inspect/syntax/grammar.h"

#include <ctype.h>
#include <string.h>

/* Written parentheses are dropped, so these get their own, which keeps the precedence. */
static const char *const grouped[] = {
    "binary_operator",  "boolean_operator",   "comparison_operator",    "not_operator",
    "unary_operator",   "binary_expression",  "unary_expression",       "binary",
    "await_expression", "ternary_expression", "conditional_expression", "sequence_expression",
    "expression_list",  "pattern_list",       "as_expression",          NULL,
};

static void add_token(struct buffer *shape, const char *token, size_t length)
{
    if (shape->length > 0 && length > 0)
        buffer_add(shape, " ", 1);
    buffer_add(shape, token, length);
}

/* Any quotes become one pair of double ones, with no escapes before the quotes inside. */
static void add_string(struct buffer *shape, const char *text, size_t length)
{
    size_t prefix = 0;
    while (prefix < length && isalpha((unsigned char)text[prefix]))
        prefix++;
    char quote = text[prefix];
    if (length < prefix + 2 || !strchr("'\"`", quote) || text[length - 1] != quote ||
        (quote == '`' && memchr(text, '$', length))) {
        add_token(shape, text, length);
        return;
    }
    size_t quotes =
        length >= prefix + 6 && text[prefix + 1] == quote && text[prefix + 2] == quote ? 3 : 1;
    if (shape->length > 0)
        buffer_add(shape, " ", 1);
    for (size_t i = 0; i < prefix; i++)
        if (tolower((unsigned char)text[i]) != 'u')
            buffer_format(shape, "%c", tolower((unsigned char)text[i]));
    buffer_add(shape, "\"", 1);
    for (size_t i = prefix + quotes; i < length - quotes; i++) {
        if (text[i] == '\\' && !strchr("'\"`", text[i + 1]))
            buffer_add(shape, text + i++, 2);
        else if (text[i] != '\\')
            buffer_add(shape, text + i, 1);
    }
    buffer_add(shape, "\"", 1);
}

static bool is_optional(TSNode parent, const struct nodes *parts, size_t index)
{
    TSNode part = parts->items[index];
    if (node_is(part, ",")) {
        bool last = index + 1 == parts->count;
        return last || node_is_any(parts->items[index + 1], ")", "]", "}", ">");
    }
    if (node_is_any(part, "(", ")"))
        return node_is_any(parent, "parenthesized_expression", "import_from_statement",
                           "with_clause");
    return node_is_any(part, ";", "\n", "line_continuation", "empty_statement");
}

/* The parameter of `(x) => ...`, or else the node itself. */
static TSNode without_lone_parentheses(TSNode parent, TSNode node)
{
    if (!node_is(parent, "arrow_function") || !node_is(node, "formal_parameters"))
        return node;
    struct nodes parameters = node_children(node);
    return parameters.count == 1 ? parameters.items[0] : node;
}

static void add_node(const struct syntax *syntax, TSNode node, bool outermost, struct buffer *shape)
{
    const char *text = syntax->text + ts_node_start_byte(node), *type = ts_node_type(node);
    size_t length = ts_node_end_byte(node) - ts_node_start_byte(node);
    if (text_is(type, "string", "template_string", "encapsed_string") ||
        text_ends(type, "string_literal")) {
        add_string(shape, text, length);
        return;
    }
    if (ts_node_child_count(node) == 0) {
        add_token(shape, text, length);
        return;
    }
    bool block = syntax->grammar->indents_blocks && node_has(syntax, node, IS_BODY);
    bool wrap = !outermost && (block || text_in(type, grouped));
    if (wrap)
        add_token(shape, block ? "{" : "(", 1);
    struct nodes parts = node_parts(node);
    for (size_t i = 0; i < parts.count; i++)
        if (!is_optional(node, &parts, i))
            add_node(syntax, without_lone_parentheses(node, parts.items[i]),
                     outermost && text_equal(type, "parenthesized_expression"), shape);
    if (wrap)
        add_token(shape, block ? "}" : ")", 1);
}

const char *node_shape(const struct syntax *syntax, TSNode node)
{
    struct buffer shape = {0};
    if (!ts_node_is_null(node) && !node_is_comment(node))
        add_node(syntax, node, true, &shape);
    return buffer_text(&shape);
}
