#include "common/words.h"
#include "inspect/languages/javascript/source.h"

#include <string.h>

struct site *required_by(const struct outline *outline, struct site *call)
{
    struct site *callee = site_is(call, "call_expression") ? site_first(call) : NULL;
    if (site_kind(callee) != FORM_NAME || !word_in(site_text(outline, callee), "require import"))
        return NULL;
    struct site *source = site_part(call, "arguments.0");
    return site_kind(source) == FORM_STRING && !strstr(site_text(outline, source), "${") ? source
                                                                                         : NULL;
}

/* What it binds is followed as any assignment is. */
static void read_require(struct outline *outline, struct site *call, struct site *source)
{
    import_literal(outline, source);
    struct site *pattern =
        site_kind(call->parent) == FORM_DECLARE ? site_first(call->parent) : NULL;
    if (!pattern || !site_is(pattern, "object_pattern") || site_is(site_first(call), "import"))
        return;
    site_each(part, pattern) {
        struct site *key =
            site_is(site_part(part, "value"), "identifier") ? site_part(part, "key") : part;
        if (site_is(key, "shorthand_property_identifier_pattern property_identifier"))
            import_add(outline, key, site_unquoted(outline, source))->member =
                site_text(outline, key);
    }
}

/* An import, an export from another module, or a call. */
static void read_import(struct outline *outline, struct site *statement)
{
    struct site *source = required_by(outline, statement);
    if (source) {
        read_require(outline, statement, source);
        return;
    }
    source = site_part(statement, "source|0.source");
    if (!source)
        return;
    const char *module = site_unquoted(outline, source);
    const char *home = strchr(module, '.') ? UNKNOWN : import_target(outline, "", source);
    import_literal(outline, source);
    for (struct site *item = statement; item < source; item++) {
        struct site *name = site_part(item, "name");
        const char *member = site_is(item->parent, "import_clause") ? "default" : NULL;
        struct import *import = NULL;
        if (site_is(item, "import_specifier export_specifier"))
            member = site_unquoted(outline, name);
        if (site_is(item, "export_specifier"))
            import = import_add(outline, item, module);
        else if (site_is(item, "import_specifier"))
            import = import_as(outline, statement, site_part(item, "$"),
                               text_equal(member, "default") ? home
                                                             : import_target(outline, home, name));
        else if (site_kind(item) == FORM_NAME &&
                 site_is(item->parent, "import_clause namespace_import import_require_clause"))
            import = import_as(outline, statement, item, home);
        if (import)
            *import = (struct import){item, module, member, import->target};
    }
}

static bool is_inert(const struct syntax *syntax, TSNode node)
{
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

static TSNode without_cast(const struct syntax *syntax, TSNode node)
{
    (void)syntax;
    while (node_is_any(node, "as_expression", "satisfies_expression", "non_null_expression"))
        node = ts_node_named_child(node, 0);
    return node;
}

static bool is_private(const struct syntax *syntax, TSNode function, const char *qualified)
{
    const char *dot = strrchr(qualified, '.');
    if (dot)
        return (strchr("_#", dot[1]) && !text_ends(dot, "__")) ||
               text_starts(node_text(syntax, function), "private ");
    for (TSNode at = function; !ts_node_is_null(at); at = ts_node_parent(at))
        if (node_is_any(at, "export_statement", "assignment_expression", "object"))
            return false;
    const char *first = find_word(syntax->text, syntax->text, qualified);
    return first && !find_word(syntax->text, first + 1, qualified);
}

const struct grammar script_grammar = {
    .kinds[FORM_NAME] =
        "shorthand_property_identifier shorthand_property_identifier_pattern import",
    .kinds[FORM_MEMBER] = "member_expression(object,property)",
    .kinds[FORM_INDEX] = "subscript_expression",
    .kinds[FORM_CALL] = "new_expression(constructor,arguments)",
    .kinds[FORM_WRAPPER] =
        ("await_expression as_expression satisfies_expression non_null_expression "
         "computed_property_name sequence_expression($) type_assertion($)"),
    .kinds[FORM_STRING] = "template_string",
    .kinds[FORM_LITERAL] = "null undefined regex",
    .kinds[FORM_LIST] = "array array_pattern",
    .kinds[FORM_HOLDER] = "arguments object export_statement",
    .kinds[FORM_DECLARE] = "variable_declarator",
    .kinds[FORM_LOOP] = "for_in_statement",
    .kinds[FORM_FUNCTION] = "generator_function_declaration",
    .kinds[FORM_METHOD] = "function_expression generator_function arrow_function method_definition",
    .kinds[FORM_BLOCK] = "statement_block catch_clause for_statement switch_body",
    .kinds[IS_IMPORT] = "import_statement export_statement call_expression",
    .kinds[IS_HOISTED] = "variable_declaration",
    .kinds[IS_NAMER] =
        ("export_statement lexical_declaration variable_declaration variable_declarator "
         "expression_statement assignment_expression pair field_definition "
         "public_field_definition"),
    .kinds[IS_OWNER] = "abstract_class_declaration class",
    .kinds[IS_BODY] = "statement_block class_body switch_body",
    .kinds[IS_CASE] = "switch_case switch_default",
    .kinds[IS_INERT] =
        ("type_annotation type_arguments type_parameters type_predicate_annotation "
         "asserts_annotation interface_declaration type_alias_declaration ambient_declaration "
         "function_signature method_signature abstract_method_signature index_signature "
         "implements_clause override_modifier accessibility_modifier readonly ? empty_statement "
         "hash_bang_line"),
    .kinds[IS_TRANSPARENT] = "formal_parameters required_parameter optional_parameter",
    .kinds[IS_SCALAR] = "undefined",
    .kinds[IS_COLLECTION] = "object",
    .kinds[IS_OPERATION] = "augmented_assignment_expression",
    .kinds[IS_LOOP] = "for_in_statement",
    .kinds[IS_ARM] = "switch_case",
    .kinds[IS_ENDING] = "statement_block",
    .kinds[IS_PARENTHESES] = "computed_property_name",
    .kinds[IS_ROW] = "object",
    .read_import = read_import,
    .implied = NAMES("node:", "globalThis.", "global.", "window.", "self."),
    .importers = "require import module.require module.createRequire() require.main.require "
                 "process.mainModule.require process.getBuiltinModule",
    .getters = "Reflect.get",
    .aliases = "call apply bind default",
    .wrappers = "util.promisify",
    .observers = "util.promisify",
    .harmless = "timeout encoding stdio stdout stderr maxBuffer",
    .concatenation = "+",
    .statement_scopes = true,
    .runs_top_level = true,
    .is_inert = is_inert,
    .without_cast = without_cast,
    .is_private = is_private,
};
