#include "inspect/languages/language.h"
#include "inspect/checks/tests/style.h"
#include "inspect/checks/units/probing.h"
#include "inspect/project/layout.h"

static void read_require(struct outline *outline, struct site *call)
{
    if (text_is(site_text(outline, site_second(call)), "require", "require_relative"))
        import_literal(outline, site_part(call, "arguments.0"));
}

static const struct grammar grammar = {
    .kinds[FORM_NAME] = "constant global_variable instance_variable self",
    .kinds[FORM_MEMBER] = "scope_resolution(scope,name)",
    .kinds[FORM_INDEX] = "element_reference(object,1)",
    .kinds[FORM_METHOD_CALL] = "call(receiver,method)",
    .kinds[FORM_WRAPPER] = "parenthesized_statements($)",
    .kinds[FORM_CHOICE] = "conditional",
    .kinds[FORM_BINARY] = "binary",
    .kinds[FORM_STRING] = "delimited_symbol bare_string bare_symbol",
    .kinds[FORM_LITERAL] = "nil simple_symbol regex",
    .kinds[FORM_JOIN] = "chained_string",
    .kinds[FORM_LIST] =
        "array string_array symbol_array left_assignment_list right_assignment_list",
    .kinds[FORM_DECLARE] = "assignment(left,right)",
    .kinds[FORM_UPDATE] = "operator_assignment",
    .kinds[FORM_LOOP] = "for(pattern,value.0)",
    .kinds[FORM_FUNCTION] = "method singleton_method",
    .kinds[FORM_METHOD] = "block do_block",
    .kinds[FORM_CLASS] = "class module",
    .kinds[FORM_IF] = "if if_modifier(condition,body)",
    .kinds[FORM_RETURN] = "return",
    .kinds[IS_IMPORT] = "call",
    .kinds[IS_BODY] = "body_statement block_body then else do ensure",
    .kinds[IS_CASE] = "begin",
    .kinds[IS_CLAUSE] = "elsif when in_clause rescue",
    .kinds[IS_BRANCH] = "if elsif if_modifier",
    .kinds[IS_ARM] = "when",
    .kinds[IS_ENDING] = "then return",
    .declares_encoding = true,
    .keeps_returns = true,
    .read_import = read_require,
    .implied = NAMES("Kernel.", "Object.", "self."),
    .aliases = "call bind",
    .concatenation = "+",
    .returns_last_value = true,
    .runs_top_level = true,
};

static const struct layout layout = {
    .runners = ".rspec",
    .programs = "Rakefile",
    .code = ".rb",
    .test_openings = NAMES("def test", "test(", "it(", "describe("),
    .add_paths = add_relative_path,
};

static const struct test_style tests = {
    .names = "test*", .declarers = "test it specify xit fit", .groupers = "describe context"};

const TSLanguage *tree_sitter_ruby(void);
extern const struct framework *const ruby_frameworks[];

extern const struct ecosystem ruby_ecosystem;

const struct language ruby_language = {
    .name = "ruby",
    .files = ".rb .rake .gemspec .ru Rakefile Gemfile",
    .interpreters = "ruby jruby",
    .parser = tree_sitter_ruby,
    .grammar = &grammar,
    .probing = &ruby_probing,
    .layout = &layout,
    .tests = &tests,
    .ecosystem = &ruby_ecosystem,
    .frameworks = ruby_frameworks,
};
