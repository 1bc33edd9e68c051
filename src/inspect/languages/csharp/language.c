#include "inspect/languages/language.h"
#include "inspect/checks/tests/style.h"
#include "inspect/checks/units/probing.h"
#include "inspect/project/layout.h"

static void read_using(struct outline *outline, struct site *statement)
{
    const char *path = import_target(outline, "", site_part(statement, "$"));
    if (site_part(statement, "name"))
        import_as(outline, statement, site_part(statement, "name"), path);
    else
        import_all(outline, path);
}

static const struct grammar grammar = {
    .kinds[FORM_MEMBER] =
        "member_access_expression(expression,name) qualified_name(qualifier,name)",
    .kinds[FORM_INDEX] = "element_access_expression(expression,subscript.0)",
    .kinds[FORM_CALL] = "invocation_expression object_creation_expression(type,arguments)",
    .kinds[FORM_WRAPPER] = ("await_expression generic_name arrow_expression_clause argument($) "
                            "cast_expression($) alias_qualified_name($)"),
    .kinds[FORM_STRING] = "verbatim_string_literal",
    .kinds[FORM_HOLDER] = "argument_list",
    .kinds[FORM_DECLARE] = "variable_declarator(name,1)",
    .kinds[FORM_METHOD] = "destructor_declaration local_function_statement operator_declaration",
    .kinds[FORM_BLOCK] = "block",
    .kinds[IS_IMPORT] = "using_directive",
    .kinds[IS_OWNER] = "struct_declaration record_declaration",
    .kinds[IS_BODY] = "block declaration_list switch_body",
    .kinds[IS_INERT] = "using_directive",
    .kinds[IS_SCALAR] = "real_literal",
    .verbatim = '@',
    .read_import = read_using,
    .implied = NAMES("System.", "Diagnostics.", "Reflection.", "Runtime.", "InteropServices."),
    .concatenation = "+",
    .private_mark = "private ",
};

static const struct layout layout = {.programs = "Program.cs", .code = ".cs"};

static const struct test_style tests = {
    .names = "test*", .attributes = "attribute", .marks = "*Test* *Fact *Theory"};

const TSLanguage *tree_sitter_c_sharp(void);

const struct language csharp_language = {
    .name = "csharp",
    .files = ".cs .csx",
    .parser = tree_sitter_c_sharp,
    .grammar = &grammar,
    .probing = &csharp_probing,
    .layout = &layout,
    .tests = &tests,
};
