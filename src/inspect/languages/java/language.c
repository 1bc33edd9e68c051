#include "inspect/languages/language.h"
#include "inspect/checks/tests/style.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <stdlib.h>
#include <string.h>

/* Java replaces \uXXXX before it looks for comments and strings. Only ASCII matters. */
static size_t read_escape(const char *at, char **text)
{
    size_t size = 1 + strspn(at + 1, "u");
    bool has_digits = size > 1 && strspn(at + size, "0123456789abcdefABCDEF") >= 4;
    long value = has_digits ? strtol(text_copy(at + size, 4), NULL, 16) : 0;
    if (value > 0 && value <= 0x7f) {
        *(*text)++ = (char)value;
        return size + 4;
    }
    size = at[1] == '\\' ? 2 : 1;
    *text = (char *)memset(*text, '\\', size) + size;
    return size;
}

static void read_import(struct outline *outline, struct site *statement)
{
    const char *path = import_target(outline, "", site_part(statement, "0"));
    if (site_is(site_part(statement, "$"), "asterisk"))
        import_all(outline, path);
    else
        import_as(outline, statement, NULL, path);
}

static const struct grammar grammar = {
    .kinds[FORM_NAME] = "type_identifier",
    .kinds[FORM_MEMBER] = ("field_access(object,field) scoped_identifier(0,$) "
                           "scoped_type_identifier(0,$) method_reference(0,$)"),
    .kinds[FORM_CALL] = "object_creation_expression(type,arguments)",
    .kinds[FORM_METHOD_CALL] = "method_invocation",
    .kinds[FORM_WRAPPER] = "generic_type cast_expression(value)",
    .kinds[FORM_LITERAL] = "decimal_integer_literal",
    .kinds[FORM_HOLDER] = "argument_list",
    .kinds[FORM_DECLARE] = "variable_declarator resource",
    .kinds[FORM_LOOP] = "enhanced_for_statement(name,value)",
    .kinds[FORM_METHOD] = "compact_constructor_declaration",
    .kinds[FORM_BLOCK] = "block",
    .kinds[IS_IMPORT] = "import_declaration",
    .kinds[IS_OWNER] = "enum_declaration record_declaration interface_declaration",
    .kinds[IS_BODY] = "block constructor_body class_body interface_body switch_block",
    .kinds[IS_CASE] = "switch_block_statement_group",
    .kinds[IS_INERT] = "package_declaration import_declaration",
    .kinds[IS_SCALAR] = "decimal_integer_literal decimal_floating_point_literal",
    .kinds[IS_ARM] = "switch_block_statement_group switch_rule",
    .read_escape = read_escape,
    .read_import = read_import,
    .implied = NAMES("java.lang.", "java.io.", "java.beans.", "java.net.", "javax.script."),
    .concatenation = "+",
    .statement_scopes = true,
    .private_mark = "private ",
};

/* Maven and Gradle lay Kotlin out in the same way, and keep tests out of src/main/. */
static const struct layout layout = {
    .programs = "Main.java", .code = ".java .kt", .product = "/src/main/"};

static const struct test_style tests = {
    .names = "test*", .attributes = "marker_annotation annotation", .marks = "*Test*"};

const TSLanguage *tree_sitter_java(void);
extern const struct framework *const java_frameworks[];

extern const struct ecosystem java_ecosystem;

const struct language java_language = {
    .name = "java",
    .files = ".java",
    .interpreters = "java",
    .parser = tree_sitter_java,
    .grammar = &grammar,
    .probing = &java_probing,
    .layout = &layout,
    .tests = &tests,
    .ecosystem = &java_ecosystem,
    .frameworks = java_frameworks,
};
