#include "inspect/checks/deep/operators.h"

#include <stdlib.h>
#include <string.h>

#define MOST_TOKENS 2000
#define MOST_DIGITS 9

static const struct swap {
    const char *from, *to;
    enum fault fault;
} swaps[] = {
    {"<", "<=", FAULT_BOUNDARY},       {"<=", "<", FAULT_BOUNDARY},
    {">", ">=", FAULT_BOUNDARY},       {">=", ">", FAULT_BOUNDARY},
    {"..=", "..", FAULT_BOUNDARY},     {"==", "!=", FAULT_OPERATOR},
    {"!=", "==", FAULT_OPERATOR},      {"===", "!==", FAULT_OPERATOR},
    {"!==", "===", FAULT_OPERATOR},    {"is", "is not", FAULT_OPERATOR},
    {"in", "not in", FAULT_OPERATOR},  {"and", "or", FAULT_BOUNDARY},
    {"or", "and", FAULT_BOUNDARY},     {"&&", "||", FAULT_BOUNDARY},
    {"||", "&&", FAULT_BOUNDARY},      {"not", "", FAULT_OPERATOR},
    {"!", "", FAULT_OPERATOR},         {"+", "-", FAULT_OPERATOR},
    {"-", "+", FAULT_OPERATOR},        {"*", "+", FAULT_OPERATOR},
    {"/", "*", FAULT_OPERATOR},        {"//", "*", FAULT_OPERATOR},
    {"%", "/", FAULT_OPERATOR},        {"<<", ">>", FAULT_OPERATOR},
    {">>", "<<", FAULT_OPERATOR},      {"&", "|", FAULT_OPERATOR},
    {"|", "&", FAULT_OPERATOR},        {"+=", "-=", FAULT_OPERATOR},
    {"-=", "+=", FAULT_OPERATOR},      {"*=", "+=", FAULT_OPERATOR},
    {"|=", "&=", FAULT_OPERATOR},      {"true", "false", FAULT_CONSTANT},
    {"false", "true", FAULT_CONSTANT}, {"True", "False", FAULT_CONSTANT},
    {"False", "True", FAULT_CONSTANT},
};

/* Arithmetic on text fails at once, or does not compile, and so tells nothing about the tests. */
static bool may_swap(const struct syntax *syntax, const struct swap *swap, TSNode token)
{
    TSNode parent = ts_node_parent(token);
    if (swap->fault == FAULT_CONSTANT)
        return true;
    if (!node_has(syntax, parent, IS_OPERATION))
        return false;
    if (node_is(parent, "unary_expression"))
        return text_is(swap->from, "!", "-");
    return !strchr("+*%", swap->from[0]) ||
           !(node_has(syntax, node_field(parent, "left"), FORM_STRING) ||
             node_has(syntax, node_field(parent, "right"), FORM_STRING));
}

static void mutate_token(const struct syntax *syntax, TSNode token, struct mutations *found)
{
    const char *text = node_text(syntax, token);
    size_t digits = strspn(text, "0123456789"), length = strlen(text);
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        if (text_equal(text, swaps[i].from) && may_swap(syntax, &swaps[i], token))
            list_push(found, (struct mutation){token, swaps[i].to, swaps[i].fault});
    bool decimal = digits && digits <= MOST_DIGITS && (text[0] != '0' || digits == 1) &&
                   (!text[digits] || text[digits] == '.');
    if (decimal) {
        const char *next = text_format("%ld%s", strtol(text, NULL, 10) + 1, text + digits);
        list_push(found, (struct mutation){token, next, FAULT_CONSTANT});
    } else if (node_has(syntax, token, FORM_STRING) && length > 2 && strchr("\"'", text[0])) {
        list_push(found, (struct mutation){token, "\"\"", FAULT_TEXT});
    }
}

static void mutate_whole(const struct syntax *syntax, const struct spelling *spelling, TSNode node,
                         struct mutations *found)
{
    TSNode inner = ts_node_named_child(node, 0), value = {0};
    if (node_is(node, "expression_statement") && node_has(syntax, inner, FORM_IF))
        node = inner;
    TSNode condition = node_field(node, "condition");
    if (node_has(syntax, node, IS_BRANCH) && !ts_node_is_null(condition)) {
        const char *negated =
            text_format("(%s(%s))", spelling->negation, node_text(syntax, condition));
        list_push(found, (struct mutation){condition, negated, FAULT_STATEMENT});
    } else if (node_is(node, "return_statement")) {
        value = inner;
    } else if (node_is_any(inner, "assignment", "variable_declarator")) {
        value = node_field(inner, node_is(inner, "assignment") ? "right" : "value");
    } else if (node_has(syntax, node, IS_EFFECT)) {
        list_push(found, (struct mutation){node, spelling->no_statement, FAULT_STATEMENT});
    }
    if (spelling->no_value && !ts_node_is_null(value) &&
        !node_is_any(value, "none", "null", "undefined", "false"))
        list_push(found, (struct mutation){value, spelling->no_value, FAULT_STATEMENT});
}

struct mutations mutations_of(const struct syntax *syntax,
                              const struct changed_statement *statement)
{
    struct mutations found = {0};
    for (size_t i = 0; i < statement->own.count && i < MOST_TOKENS; i++)
        mutate_token(syntax, statement->own.items[i], &found);
    mutate_whole(syntax, syntax->language->mutations, statement->node, &found);
    return found;
}
