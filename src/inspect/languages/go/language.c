#include "inspect/languages/language.h"
#include "common/path.h"
#include "inspect/checks/deep/operators.h"
#include "inspect/checks/tests/style.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <ctype.h>
#include <string.h>

static void read_import(struct outline *outline, struct site *statement)
{
    struct site *alias = site_part(statement, "name"), *path = site_part(statement, "path");
    import_literal(outline, path);
    if (site_is(alias, "dot"))
        import_all(outline, import_target(outline, "", path));
    else
        import_as(outline, statement, alias, import_target(outline, "", path));
}

static bool is_private(const struct syntax *syntax, TSNode function, const char *qualified)
{
    (void)qualified;
    const char *name = node_text(syntax, node_field(function, "name"));
    return islower((unsigned char)*name) && !text_is(name, "init", "main");
}

static const struct grammar grammar = {
    .kinds[FORM_NAME] = "package_identifier",
    .kinds[FORM_MEMBER] = "selector_expression(operand,field) qualified_type(package,name)",
    .kinds[FORM_INDEX] = "index_expression(operand,index)",
    .kinds[FORM_CALL] = "composite_literal(type,body)",
    .kinds[FORM_STRING] = "interpreted_string_literal",
    .kinds[FORM_LITERAL] = "int_literal",
    .kinds[FORM_LIST] = "expression_list",
    .kinds[FORM_HOLDER] = "argument_list literal_element",
    .kinds[FORM_DECLARE] = "short_var_declaration(left,right) var_spec const_spec",
    .kinds[FORM_ASSIGN] = "assignment_statement",
    .kinds[FORM_UPDATE] = "range_clause",
    .kinds[FORM_FUNCTION] = "func_literal",
    .kinds[FORM_BLOCK] = "block for_statement expression_switch_statement expression_case",
    .kinds[IS_IMPORT] = "import_spec",
    .kinds[IS_BODY] = "block statement_list",
    .kinds[IS_CLAUSE] = "expression_case default_case type_case communication_case",
    .kinds[IS_INERT] = "package_clause import_declaration type_declaration",
    .kinds[IS_CHARACTER] = "rune_literal",
    .kinds[IS_SCALAR] = "int_literal",
    .kinds[IS_OPERATION] = "assignment_statement",
    .kinds[IS_EFFECT] = "assignment_statement inc_statement",
    .kinds[IS_ARM] = "expression_case",
    .kinds[IS_ENTRY] = "keyed_element",
    .kinds[IS_ENDING] = "statement_list assignment_statement",
    .kinds[IS_PARENTHESES] = "literal_element",
    .kinds[IS_TABLE] = "literal_element",
    .kinds[IS_ROW] = "literal_value",
    .keeps_returns = true,
    .read_import = read_import,
    .implied = NAMES("golang.org.x.sys."),
    .concatenation = "+",
    .statement_scopes = true,
    .is_private = is_private,
};

/* Go names a directory after its module's path, which may end anywhere. */
static void add_paths(const char *importer, const struct import *import, struct strings *paths)
{
    struct strings above = directories_above(importer);
    for (const char *slash = import->module; (slash = strchr(slash, '/')); slash++)
        strings_each(root, &above)
            strings_add(paths, path_join(root, slash + 1));
}

static bool may_be_module(const char *path, const char *anchor)
{
    return anchor != path;
}

static const struct layout layout = {
    .tests = "*_test.go",
    .test_openings = NAMES("func Test"),
    .add_paths = add_paths,
    .may_be_module = may_be_module,
};

/* The testing package's, and testify's. */
static const struct assertion_words assertions = {
    .exact = "Equal",
    .loose = "NotEqual NotNil Contains",
    .conditions = "True",
    .filler = "Error Errorf Fatal Fatalf Fail FailNow t assert require",
    .receivers = "t tt st sst t2 test",
};

static const struct test_style tests = {.names = "Test* Example* Fuzz*",
                                        .declarers = "Run",
                                        .assertions = &assertions,
                                        .asserts_by_message = true};

const TSLanguage *tree_sitter_go(void);
extern const struct placer go_placer;
extern const struct ecosystem go_ecosystem;

extern const struct framework *const go_frameworks[];

const struct language go_language = {
    .name = "go",
    .files = ".go",
    .parser = tree_sitter_go,
    .ecosystem = &go_ecosystem,
    .grammar = &grammar,
    .probing = &go_probing,
    .layout = &layout,
    .tests = &tests,
    .frameworks = go_frameworks,
    .mutations = &(const struct spelling){"!", "{}", NULL, true},
    .placer = &go_placer,
};
