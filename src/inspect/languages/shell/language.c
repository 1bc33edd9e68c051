#include "inspect/languages/language.h"
#include "inspect/project/layout.h"

static const struct grammar grammar = {
    .kinds[FORM_OTHER] = "binary_expression ternary_expression parenthesized_expression",
    .kinds[FORM_NAME] = "variable_name",
    .kinds[FORM_CALL] = "command(name)",
    .kinds[FORM_WRAPPER] = "command_name simple_expansion expansion",
    .kinds[FORM_STRING] = "raw_string ansi_c_string",
    .kinds[FORM_LITERAL] = "word",
    .kinds[FORM_JOIN] = "concatenation",
    .kinds[FORM_ASSIGN] = "variable_assignment(name,value)",
    .kinds[FORM_UPDATE] = "for_statement(variable,value)",
    .kinds[FORM_METHOD] = "function_definition(name)",
    .kinds[FORM_IF] = "if_statement(condition,$)",
    .kinds[IS_BODY] = "compound_statement do_group",
    .kinds[IS_CASE] = "if_statement elif_clause else_clause case_item",
    .kinds[IS_CLAUSE] = "case_item",
    .runs_bytes = true,
    .keeps_returns = true,
    .implied = NAMES("usr.", "bin."),
    .strings_are_callable = true,
    .runs_top_level = true,
};

static const struct layout layout = {.tests = "*.bats", .code = ".sh .bash"};

const TSLanguage *tree_sitter_bash(void);

const struct language shell_language = {
    .name = "shell",
    .files = ".sh .bash .ksh .zsh .bats .envrc",
    .interpreters = "sh bash dash ash ksh zsh bats",
    .parser = tree_sitter_bash,
    .grammar = &grammar,
    .layout = &layout,
};
