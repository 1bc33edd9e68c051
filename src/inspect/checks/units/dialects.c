/* What each language calls its functions and blocks, and which of its code never runs. */
#include "common/words.h"
#include "inspect/checks/units/outline.h"

#include <string.h>

static const char *last_name(const struct syntax *syntax, TSNode node)
{
    return node_text(syntax, node_is(node, "attribute") ? node_field(node, "attribute") : node);
}

static bool any_is_named(const struct syntax *syntax, struct nodes nodes, const char *names)
{
    for (size_t i = 0; i < nodes.count; i++) {
        TSNode node = nodes.items[i];
        if (node_is_any(node, "decorator", "subscript"))
            node = ts_node_named_child(node, 0);
        if (node_is_any(node, "identifier", "attribute") && word_in(last_name(syntax, node), names))
            return true;
    }
    return false;
}

static bool python_assigns_a_type(const struct syntax *syntax, TSNode assignment)
{
    TSNode value = node_field(assignment, "right"), type = node_field(assignment, "type");
    if (ts_node_is_null(value))
        return true;
    if (!ts_node_is_null(type) && text_ends(node_text(syntax, type), "TypeAlias"))
        return true;
    if (node_is(value, "subscript"))
        return word_in(last_name(syntax, node_field(value, "value")),
                       "Union Optional Callable Literal");
    return node_is(value, "call") && word_in(last_name(syntax, node_field(value, "function")),
                                             "TypeVar ParamSpec TypeVarTuple NewType");
}

static bool python_is_inert(const struct syntax *syntax, TSNode node, TSNode previous)
{
    (void)previous;
    static const char typing[] = "typing typing_extensions collections.abc";
    if (node_is(node, "expression_statement") && ts_node_named_child_count(node) == 1) {
        TSNode inner = ts_node_named_child(node, 0);
        if (node_is(inner, "assignment"))
            return python_assigns_a_type(syntax, inner);
        return node_is(inner, "ellipsis") || (node_is_any(inner, "string", "concatenated_string") &&
                                              node_find_any(inner, "interpolation").count == 0);
    }
    if (node_is(node, "if_statement"))
        return ts_node_is_null(node_field(node, "alternative")) &&
               text_equal(last_name(syntax, node_field(node, "condition")), "TYPE_CHECKING");
    if (node_is(node, "import_from_statement"))
        return word_in(node_text(syntax, node_field(node, "module_name")), typing);
    if (node_is(node, "import_statement") && ts_node_named_child_count(node) == 1) {
        TSNode name = ts_node_named_child(node, 0);
        name = node_is(name, "aliased_import") ? node_field(name, "name") : name;
        return word_in(node_text(syntax, name), typing);
    }
    if (node_is(node, "class_definition"))
        return any_is_named(syntax, node_children(node_field(node, "superclasses")), "TypedDict");
    return node_is(node, "decorated_definition") &&
           any_is_named(syntax, node_children(node), "overload");
}

static bool script_is_inert(const struct syntax *syntax, TSNode node, TSNode previous)
{
    (void)previous;
    if (node_is_any(node, "import_statement", "export_statement"))
        return node_is(ts_node_child(node, 1), "type") ||
               node_is_any(node_field(node, "declaration"), "interface_declaration",
                           "type_alias_declaration", "function_signature", "ambient_declaration");
    if (node_is_any(node, "import_specifier", "export_specifier"))
        return node_is(ts_node_child(node, 0), "type");
    if (node_is(node, "public_field_definition"))
        return ts_node_is_null(node_field(node, "value")) &&
               ts_node_is_null(node_field(node, "decorator"));
    return node_is(node, "if_statement") && ts_node_is_null(node_field(node, "alternative")) &&
           text_equal(node_text(syntax, node_field(node, "condition")), "(import.meta.vitest)");
}

static bool rust_is_inert(const struct syntax *syntax, TSNode node, TSNode previous)
{
    (void)node;
    for (; node_is(previous, "attribute_item") || node_is_comment(previous);
         previous = ts_node_prev_named_sibling(previous)) {
        const char *text = node_text(syntax, previous);
        if (word_in(text, "#[test] #[bench] #[cfg(test)] #[cfg(doctest)]") ||
            text_starts(text, "#[cfg(all(test,") ||
            (text_starts(text, "#[") && text_ends(text, "::test]")))
            return true;
    }
    return false;
}

TSNode without_type_cast(const struct syntax *syntax, TSNode node)
{
    if (text_equal(syntax->language->name, "typescript")) {
        while (node_is_any(node, "as_expression", "satisfies_expression", "non_null_expression"))
            node = ts_node_named_child(node, 0);
    } else if (node_is(node, "call") && text_equal(syntax->language->name, "python")) {
        TSNode function = node_field(node, "function");
        if (!node_is_any(function, "identifier", "attribute") ||
            !word_in(node_text(syntax, function), "cast typing.cast t.cast"))
            return node;
        struct nodes arguments = node_children(node_field(node, "arguments"));
        return arguments.count == 2 ? arguments.items[1] : node;
    }
    return node;
}

#define C_CLAUSES "else_clause preproc_else preproc_elif catch_clause"
#define C_CASES "case_statement preproc_if preproc_ifdef preproc_else preproc_elif"
#define C_INERT "preproc_include type_definition"

static const struct dialect dialects[] = {
    {.language = "python",
     .functions = "function_definition",
     .namers = "decorated_definition",
     .classes = "class_definition",
     .blocks = "block",
     .clauses = "elif_clause else_clause except_clause finally_clause",
     .inert = "type type_parameter type_alias_statement future_import_statement line_continuation",
     .transparent = "typed_parameter default_parameter typed_default_parameter",
     .is_inert = python_is_inert,
     .runs_top_level = true},
    {.language = "javascript typescript",
     .functions = "function_declaration generator_function_declaration method_definition "
                  "function_expression generator_function arrow_function",
     .namers = "export_statement lexical_declaration variable_declaration variable_declarator "
               "expression_statement assignment_expression pair field_definition "
               "public_field_definition",
     .classes = "class_declaration abstract_class_declaration class",
     .blocks = "statement_block class_body switch_body",
     .cases = "switch_case switch_default",
     .clauses = "else_clause catch_clause finally_clause",
     .inert = "type_annotation type_arguments type_parameters type_predicate_annotation "
              "asserts_annotation interface_declaration type_alias_declaration ambient_declaration "
              "function_signature method_signature abstract_method_signature index_signature "
              "implements_clause override_modifier accessibility_modifier readonly ? "
              "empty_statement hash_bang_line",
     .transparent = "formal_parameters required_parameter optional_parameter",
     .is_inert = script_is_inert,
     .runs_top_level = true},
    {.language = "go",
     .functions = "function_declaration method_declaration",
     .blocks = "block statement_list",
     .clauses = "expression_case default_case type_case communication_case",
     .inert = "package_clause import_declaration type_declaration"},
    {.language = "rust",
     .functions = "function_item",
     .classes = "impl_item trait_item mod_item",
     .blocks = "block declaration_list match_block",
     .clauses = "else_clause",
     .inert = "use_declaration extern_crate_declaration attribute_item inner_attribute_item "
              "struct_item enum_item union_item type_item associated_type function_signature_item "
              "visibility_modifier lifetime where_clause empty_statement",
     .is_inert = rust_is_inert},
    {.language = "c",
     .functions = "function_definition",
     .blocks = "compound_statement declaration_list",
     .cases = C_CASES,
     .clauses = C_CLAUSES,
     .inert = C_INERT " type_qualifier"},
    {.language = "cpp",
     .functions = "function_definition",
     .namers = "template_declaration",
     .classes = "class_specifier struct_specifier",
     .blocks = "compound_statement declaration_list field_declaration_list",
     .cases = C_CASES,
     .clauses = C_CLAUSES,
     .inert = C_INERT " using_declaration alias_declaration access_specifier"},
    {.language = "java",
     .functions = "method_declaration constructor_declaration compact_constructor_declaration",
     .classes = "class_declaration enum_declaration record_declaration interface_declaration",
     .blocks = "block constructor_body class_body interface_body switch_block",
     .cases = "switch_block_statement_group",
     .clauses = "catch_clause finally_clause",
     .inert = "package_declaration import_declaration"},
    {.language = "csharp",
     .functions = "method_declaration constructor_declaration destructor_declaration "
                  "operator_declaration local_function_statement",
     .classes = "class_declaration struct_declaration record_declaration",
     .blocks = "block declaration_list switch_body",
     .clauses = "catch_clause finally_clause",
     .inert = "using_directive"},
    {.language = "ruby",
     .functions = "method singleton_method",
     .classes = "class module",
     .blocks = "body_statement block_body then else do ensure",
     .cases = "begin",
     .clauses = "elsif when in_clause rescue",
     .runs_top_level = true},
    {.language = "php",
     .functions = "function_definition method_declaration",
     .classes = "class_declaration trait_declaration enum_declaration",
     .blocks = "compound_statement colon_block declaration_list switch_block",
     .clauses = "else_clause else_if_clause catch_clause finally_clause",
     .inert = "php_tag namespace_use_declaration interface_declaration",
     .runs_top_level = true},
    {.language = "shell",
     .functions = "function_definition",
     .blocks = "compound_statement do_group",
     .cases = "if_statement elif_clause else_clause case_item",
     .clauses = "elif_clause else_clause case_item",
     .runs_top_level = true},
};

const struct dialect *dialect_of(const struct language *language)
{
    static const struct dialect unknown = {.runs_top_level = true};
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (word_in(language->name, dialects[i].language))
            return &dialects[i];
    return &unknown;
}

unsigned dialect_kind_of(const struct dialect *dialect, TSNode node)
{
    const char *type = ts_node_type(node);
    unsigned kind = KNOWN | (word_in(type, dialect->inert) ? INERT : 0);
    if (!ts_node_is_named(node))
        return text_equal(type, "type") ? KNOWN
                                        : kind | (word_in(type, ", ; ( ) \n") ? PUNCTUATION : 0);
    const struct {
        const char *types;
        enum kind kind;
    } rows[] = {
        {dialect->functions, FUNCTION},
        {dialect->namers, NAMER},
        {dialect->classes, CLASS},
        {dialect->blocks, BLOCK},
        {dialect->cases, CASE},
        {dialect->clauses, CLAUSE},
        {dialect->transparent, TRANSPARENT},
        {"parenthesized_expression", TRANSPARENT},
        {"string template_string string_literal raw_string_literal interpreted_string_literal "
         "char_literal character_literal encapsed_string heredoc_body regex",
         LITERAL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        kind |= word_in(type, rows[i].types) ? rows[i].kind : 0;
    return kind | (text_ends(type, "_statement") ? STATEMENT : 0) |
           (node_is_comment(node) ? INERT : 0);
}
