#include "inspect/languages/language.h"
#include "inspect/checks/tests/style.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <string.h>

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

/* To the grammar, Bats's `@test "title" {` is a command like those below it. So the test's body is
 * parsed apart. */
static bool is_bats_test(const struct outline *outline, struct site *site, struct sighting *test)
{
    struct site *title = site_is(site, "command") ? site_part(site, "argument") : NULL;
    if (!title || !text_equal(site_text(outline, site_first(site)), "@test"))
        return false;
    const char *start = outline->syntax->text + ts_node_end_byte(title->node), *end = start;
    while (*end && !text_starts(end, "\n}") && !text_starts(end, "@test"))
        end++;
    start += strspn(start, " {");
    struct syntax *body = arena_new(struct syntax, 1);
    struct error ignored;
    if (!syntax_parse(outline->syntax->language, start, (size_t)(end - start), body, &ignored))
        return false;
    *test = (struct sighting){site_unquoted(outline, title), body, body->root, body->root};
    return true;
}

static const struct test_style tests = {.names = "test*", .recognise = is_bats_test};

const TSLanguage *tree_sitter_bash(void);
extern const struct framework *const shell_frameworks[];

const struct language shell_language = {
    .name = "shell",
    .files = ".sh .bash .ksh .zsh .bats .envrc",
    .interpreters = "sh bash dash ash ksh zsh bats",
    .parser = tree_sitter_bash,
    .grammar = &grammar,
    .probing = &shell_probing,
    .layout = &layout,
    .tests = &tests,
    .frameworks = shell_frameworks,
};
