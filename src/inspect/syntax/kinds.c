#include "common/words.h"
#include "inspect/syntax/grammar.h"

#include <string.h>

/* The names that grammars share by convention. A language's own form for a type comes first. */
static const char *const conventional[KINDS] = {
    [FORM_NAME] = "identifier",
    [FORM_CALL] = "call_expression",
    [FORM_KEYWORD] = "pair",
    [FORM_WRAPPER] = "parenthesized_expression",
    [FORM_CHOICE] = "conditional_expression ternary_expression",
    [FORM_BINARY] = "binary_expression",
    [FORM_STRING] = "string string_literal raw_string_literal",
    [FORM_LITERAL] = "true false integer number integer_literal boolean_literal",
    [FORM_JOIN] = "concatenated_string",
    [FORM_ASSIGN] = "assignment_expression",
    [FORM_UPDATE] = "augmented_assignment_expression",
    [FORM_FUNCTION] = "function_definition function_declaration",
    [FORM_METHOD] = "method_declaration constructor_declaration lambda_expression",
    [FORM_CLASS] = "class_declaration",
    [FORM_IF] = "if_statement",
    [FORM_RETURN] = "return_statement",
    [IS_CLAUSE] = "else_clause elif_clause catch_clause finally_clause",
    [IS_TRANSPARENT] = "parenthesized_expression",
    [IS_TUPLE] = "expression_list pattern_list tuple_pattern",
    [IS_TOKEN] = "heredoc_body regex",
    [IS_CHARACTER] = "char_literal character_literal",
    [IS_SCALAR] = ("integer float number integer_literal float_literal true false null nil "
                   "boolean_literal null_literal"),
    [IS_COLLECTION] = "array",
    [IS_CALL] = "call call_expression",
    [IS_ARGUMENTS] = "argument_list arguments",
    [IS_OPERATION] = "binary_expression unary_expression assignment_expression",
    [IS_EFFECT] = "expression_statement throw_statement break_statement continue_statement",
    [IS_RAISE] = "throw_statement",
    [IS_LOOP] = "for_statement",
    [IS_BRANCH] = "if_statement elif_clause conditional_expression ternary_expression",
    [IS_ARM] = "case_statement",
    [IS_ENTRY] = "pair",
    [IS_ENDING] = ("block compound_statement expression_statement return_statement assignment "
                   "assignment_expression"),
    [IS_PARENTHESES] = "parenthesized_expression",
    [IS_TABLE] = "array",
    [IS_ROW] = "array",
};

static const char *const usual_parts[KINDS] = {
    [FORM_MEMBER] = "object,name",
    [FORM_INDEX] = "object,index",
    [FORM_CALL] = "function,arguments",
    [FORM_METHOD_CALL] = "object,name",
    [FORM_KEYWORD] = "key,value",
    [FORM_WRAPPER] = "0",
    [FORM_CHOICE] = "consequence,alternative",
    [FORM_BINARY] = "left,right",
    [FORM_DECLARE] = "name,value",
    [FORM_ASSIGN] = "left,right",
    [FORM_UPDATE] = "left,right",
    [FORM_LOOP] = "left,right",
    [FORM_FUNCTION] = "name,parameters",
    [FORM_METHOD] = "name,parameters",
    [FORM_CLASS] = "name",
    [FORM_IF] = "condition,consequence",
};

static bool find_form(const char *const *kinds, const char *type, struct form *form)
{
    size_t length = strlen(type);
    for (enum kind kind = 0; kind < IS_IMPORT; kind++)
        for (const char *at = kinds[kind]; at && (at = strstr(at, type)); at++) {
            if ((at > kinds[kind] && at[-1] != ' ') || !strchr("( ", at[length]))
                continue;
            const char *parts = at[length] == '(' ? at + length + 1 : usual_parts[kind];
            const char *comma = parts ? parts + strcspn(parts, ",)") : "";
            *form = (struct form){kind, parts, *comma == ',' ? comma + 1 : NULL, 0};
            return true;
        }
    return false;
}

static struct form form_of(const struct grammar *grammar, TSNode node)
{
    const char *type = ts_node_type(node);
    struct form form = {0};
    /* Of keywords, only some are inert. `type` is the name of a node too. */
    if (!ts_node_is_named(node)) {
        bool is_inert = !text_equal(type, "type") && word_in(type, grammar->kinds[IS_INERT]);
        return (struct form){.kinds = 1 | (uint64_t)is_inert << IS_INERT};
    }
    if (!find_form(grammar->kinds, type, &form))
        find_form(conventional, type, &form);
    form.kinds = (uint64_t)1 << form.kind | (uint64_t)node_is_comment(node) << IS_INERT;
    for (enum kind kind = IS_IMPORT; kind < KINDS; kind++)
        if (word_in(type, grammar->kinds[kind]) || word_in(type, conventional[kind]))
            form.kinds |= (uint64_t)1 << kind;
    return form;
}

const struct form *node_form(const struct syntax *syntax, TSNode node)
{
    static const struct form none;
    if (ts_node_is_null(node) || ts_node_is_error(node))
        return &none;
    struct form *form = &syntax->forms[ts_node_symbol(node)];
    if (!form->kinds)
        *form = form_of(syntax->grammar, node);
    return form;
}

bool node_has(const struct syntax *syntax, TSNode node, enum kind kind)
{
    return node_form(syntax, node)->kinds >> kind & 1;
}

bool node_is_string(const struct syntax *syntax, TSNode node)
{
    return node_has(syntax, node, FORM_STRING) || node_has(syntax, node, IS_CHARACTER);
}
