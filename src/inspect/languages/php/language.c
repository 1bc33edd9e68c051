#include "inspect/languages/language.h"
#include "inspect/checks/tests/style.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <string.h>

static void read_import(struct outline *outline, struct site *statement)
{
    struct site *first = site_part(statement, "0");
    if (site_is(statement, "namespace_use_clause"))
        import_as(outline, statement, site_part(statement, "alias"),
                  import_target(outline, "", first));
    else
        import_literal(outline, first);
}

static const struct grammar grammar = {
    .kinds[FORM_OTHER] = "pair",
    .kinds[FORM_NAME] = "name variable_name qualified_name",
    .kinds[FORM_MEMBER] = "member_access_expression",
    .kinds[FORM_INDEX] = "subscript_expression(0,1)",
    .kinds[FORM_CALL] = "function_call_expression object_creation_expression(0,1)",
    .kinds[FORM_METHOD_CALL] =
        "member_call_expression nullsafe_member_call_expression scoped_call_expression(scope,name)",
    .kinds[FORM_WRAPPER] = "argument($)",
    .kinds[FORM_CHOICE] = "conditional_expression(body,alternative)",
    .kinds[FORM_STRING] = "encapsed_string",
    .kinds[FORM_LITERAL] = "boolean",
    .kinds[FORM_DECLARE] = "assignment_expression(left,right)",
    .kinds[FORM_METHOD] = "anonymous_function arrow_function",
    .kinds[FORM_IF] = "if_statement(condition,body)",
    .kinds[IS_IMPORT] = ("namespace_use_clause require_expression require_once_expression "
                         "include_expression include_once_expression"),
    .kinds[IS_OWNER] = "trait_declaration enum_declaration",
    .kinds[IS_BODY] = "compound_statement colon_block declaration_list switch_block",
    .kinds[IS_CLAUSE] = "else_if_clause",
    .kinds[IS_INERT] = "php_tag namespace_use_declaration interface_declaration",
    .kinds[IS_SCALAR] = "boolean",
    .runs_bytes = true,
    .ignores_case = true,
    .read_import = read_import,
    .concatenation = ".",
    .strings_are_callable = true,
    .runs_top_level = true,
    .private_mark = "private ",
};

static const struct layout layout = {
    .runners = "phpunit.xml*",
    .code = ".php",
    .test_openings = NAMES("test(", "it(", "describe("),
    .add_paths = add_relative_path,
    .imports_any_name = true,
};

static bool has_test_tag(const struct outline *outline, struct site *site, struct sighting *test)
{
    TSNode comment =
        site_is(site, "method_declaration") ? ts_node_prev_named_sibling(site->node) : (TSNode){0};
    if (!node_is_comment(comment) || !strstr(node_text(outline->syntax, comment), "@test"))
        return false;
    test->name = site_text(outline, site_first(site));
    return true;
}

/* PHPUnit's, and Pest's. */
static const struct test_style tests = {
    .names = "test*",
    .attributes = "attribute",
    .marks = "*Test*",
    .declarers = "test it",
    .groupers = "describe",
    .recognise = has_test_tag,
};

const TSLanguage *tree_sitter_php(void);
extern const struct framework *const php_frameworks[];

extern const struct ecosystem php_ecosystem;

const struct language php_language = {
    .name = "php",
    .files = ".php .phtml",
    .interpreters = "php",
    .parser = tree_sitter_php,
    .grammar = &grammar,
    .probing = &php_probing,
    .layout = &layout,
    .tests = &tests,
    .ecosystem = &php_ecosystem,
    .frameworks = php_frameworks,
};
