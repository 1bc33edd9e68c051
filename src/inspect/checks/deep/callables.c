/* Finds the functions of a Python or JavaScript module that a replay could call. */
#include "inspect/checks/deep/calls.h"

#include <string.h>

/* The name that a declaration, an assignment or an export gives to its value. */
static const char *name_given(const struct syntax *syntax, TSNode node, const char *inherited)
{
    static const char *const fields[] = {"name", "key", "left"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        TSNode name = node_field(node, fields[i]);
        if (ts_node_is_null(name))
            continue;
        const char *text = node_text(syntax, name);
        if (text_equal(text, "module.exports"))
            return "default";
        if (text_starts(text, "exports.") || text_starts(text, "module.exports."))
            return strrchr(text, '.') + 1;
        return text;
    }
    return node_is(node, "export_statement") ? "default" : inherited;
}

static bool is_accessor(TSNode method)
{
    struct nodes parts = node_parts(method);
    for (size_t i = 0; i < parts.count; i++)
        if (node_is_any(parts.items[i], "get", "set"))
            return true;
    return false;
}

static void collect(const struct syntax *syntax, TSNode node, const char *scope, const char *given,
                    struct callables *found)
{
    bool is_value = node_is_any(node, "function_expression", "generator_function", "class");
    const char *name = is_value && given ? given : name_given(syntax, node, given);
    if (node_is_any(node, "function_definition", "function_declaration", "function_expression",
                    "generator_function_declaration", "generator_function", "arrow_function",
                    "method_definition")) {
        if (name && !is_accessor(node))
            list_push(found, (struct callable){text_format("%s%s", scope, name), node});
        return;
    }
    if (node_is_any(node, "class_definition", "class_declaration", "class", "object")) {
        if (name && !(node_is(node, "object") && text_equal(name, "default")))
            scope = text_format("%s%s.", scope, name);
        name = NULL;
    } else if (!node_is_any(node, "module", "program", "block", "class_body", "if_statement",
                            "else_clause", "try_statement", "except_clause", "decorated_definition",
                            "export_statement", "lexical_declaration", "variable_declaration",
                            "variable_declarator", "expression_statement", "assignment_expression",
                            "pair")) {
        return;
    }
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count; i++)
        collect(syntax, children.items[i], scope, name, found);
}

struct callables callables_of(const struct syntax *syntax)
{
    struct callables found = {0};
    collect(syntax, syntax->root, "", NULL, &found);
    return found;
}
