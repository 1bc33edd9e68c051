#include "inspect/languages/language.h"
#include "inspect/checks/deep/operators.h"
#include "inspect/checks/tests/style.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <regex.h>
#include <string.h>

#define DECLARATOR                                                                                 \
    "(declarator.declarator.declarator|declarator.declarator,declarator.parameters|declarator."    \
    "declarator.parameters)"

extern const struct language c_language, cpp_language;

static const struct language *c_or_cpp(const char *path, const char *bytes, size_t length)
{
    regex_t marks;
    if (!text_ends(path, ".h") ||
        regcomp(&marks,
                "^[ \t]*(namespace[ {]|template ?<|class [A-Za-z_]+ *[:{;]?|using [a-zA-Z]+.*;|"
                "(public|private):|#include <[a-z_]+>)",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return text_ends(path, ".C") ? &cpp_language : &c_language;
    bool found =
        regexec(&marks, text_copy(bytes, length < 64 * KIB ? length : 64 * KIB), 0, NULL, 0) == 0;
    regfree(&marks);
    return found ? &cpp_language : &c_language;
}

static void read_include(struct outline *outline, struct site *statement)
{
    import_literal(outline, site_part(statement, "path"));
}

static bool is_inert(const struct syntax *syntax, TSNode node)
{
    /* In C++ a qualifier can choose another overload. */
    return syntax->language == &c_language && node_is(node, "type_qualifier");
}

static const struct grammar grammar = {
    .kinds[FORM_NAME] = "namespace_identifier",
    .kinds[FORM_MEMBER] = "qualified_identifier(scope,name) field_expression(argument,field)",
    .kinds[FORM_INDEX] = "subscript_expression(argument,$)",
    .kinds[FORM_WRAPPER] =
        "pointer_expression template_function cast_expression($) comma_expression($)",
    .kinds[FORM_LITERAL] = "number_literal",
    .kinds[FORM_HOLDER] = "argument_list initializer_list",
    .kinds[FORM_DECLARE] = "init_declarator(declarator,value) declaration(declarator,value)",
    .kinds[FORM_FUNCTION] = "function_definition" DECLARATOR " lambda_expression" DECLARATOR,
    .kinds[FORM_CLASS] = "class_specifier struct_specifier",
    .kinds[FORM_BLOCK] = "compound_statement",
    .kinds[IS_IMPORT] = "preproc_include",
    .kinds[IS_NAMER] = "template_declaration",
    .kinds[IS_BODY] = "compound_statement declaration_list field_declaration_list",
    .kinds[IS_CASE] = "case_statement preproc_if preproc_ifdef preproc_else preproc_elif",
    .kinds[IS_CLAUSE] = "preproc_else preproc_elif",
    .kinds[IS_INERT] =
        "preproc_include type_definition using_declaration alias_declaration access_specifier",
    .kinds[IS_SCALAR] = "number_literal",
    .kinds[IS_PARENTHESES] = "condition_clause",
    .read_import = read_include,
    .implied = NAMES("std."),
    .statement_scopes = true,
    .is_inert = is_inert,
    .private_mark = "static ",
};

static const struct layout layout = {
    .code = ".c .cc .cpp .cxx",
    .add_paths = add_relative_path,
    .headers = ".h .hpp",
    .imports_any_name = true,
};

/* TEST(Suite, Name) { } parses as a function, and TEST_CASE("title") { } as a call and a block. */
static bool is_test_macro(const struct outline *outline, struct site *site, struct sighting *test)
{
    struct site *name =
        site_is(site, "expression_statement") ? site_part(site, "0.arguments.0") : NULL;
    if (site_has(name, FORM_STRING) && site->end < site->parent->end &&
        site_has(site->end, IS_BODY) &&
        text_is(site_text(outline, site_first(site + 1)), "TEST_CASE", "SCENARIO"))
        test->node = test->body = site->end->node;
    else if (site_is_function(site) && strstr(site_text(outline, site_first(site)), "TEST"))
        name = site_part(site_second(site), "$");
    else
        return false;
    test->name = name ? site_unquoted(outline, name) : NULL;
    return name;
}

static const struct test_style tests = {.names = "test*", .recognise = is_test_macro};

const TSLanguage *tree_sitter_c(void), *tree_sitter_cpp(void);

extern const struct framework *const c_frameworks[];

const struct language c_language = {
    .name = "c",
    .files = ".c .h",
    .interpreters = "tcc",
    .parser = tree_sitter_c,
    .grammar = &grammar,
    .probing = &c_probing,
    .layout = &layout,
    .tests = &tests,
    .by_content = c_or_cpp,
    .frameworks = c_frameworks,
    .mutations = &(const struct spelling){"!", "{}", NULL, true},
};

const struct language cpp_language = {
    .name = "cpp",
    .files = ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .cppm",
    .parser = tree_sitter_cpp,
    .grammar = &grammar,
    .probing = &c_probing,
    .layout = &layout,
    .tests = &tests,
};
