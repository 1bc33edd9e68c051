#include "common/path.h"
#include "common/words.h"
#include "inspect/checks/deep/operators.h"
#include "inspect/languages/rust/rust.h"
#include "inspect/project/layout.h"

#include "inspect/checks/units/probing.h"
#include <string.h>

static void read_use(struct outline *outline, struct site *tree, const char *prefix)
{
    struct site *path = site_is(tree, "use_as_clause") ? site_part(tree, "path") : tree;
    if (site_is(tree, "use_list"))
        site_each(item, tree)
            read_use(outline, item, prefix);
    else if (site_is(tree, "scoped_use_list"))
        read_use(outline, site_part(tree, "list"),
                 import_target(outline, prefix, site_part(tree, "path")));
    else if (site_is(tree, "use_wildcard"))
        import_all(outline, import_target(outline, prefix, site_part(tree, "0")));
    else if (tree)
        import_as(outline, tree, site_part(tree, "alias"),
                  site_is(path, "self") ? prefix : import_target(outline, prefix, path));
}

/* Only `mod name;` brings in a file. Inside `mod outer { }` its module is outer/name. */
static void read_import(struct outline *outline, struct site *statement)
{
    if (site_is(statement, "use_declaration")) {
        read_use(outline, site_part(statement, "argument"), "");
    } else if (!site_part(statement, "body")) {
        const char *module = "";
        for (struct site *outer = statement; outer; outer = outer->parent)
            if (site_is(outer, "mod_item"))
                module = path_join(site_text(outline, site_first(outer)), module);
        import_add(outline, statement, module);
    }
}

static bool is_test_code(const struct syntax *syntax, TSNode node)
{
    /* Attributes stand before items, statements and fields, and looking back is not cheap. */
    const char *type = ts_node_type(node);
    return (text_ends(type, "_item") || text_ends(type, "_declaration") ||
            word_in(type, "expression_statement macro_invocation macro_definition match_arm "
                          "block field_initializer shorthand_field_initializer")) &&
           !node_is(node, "attribute_item") && rust_mark_on(syntax, node) != UNMARKED;
}

static bool is_private(const struct syntax *syntax, TSNode function, const char *qualified)
{
    return !strchr(qualified, '.') && !text_starts(node_text(syntax, function), "pub");
}

static const struct grammar grammar = {
    .kinds[FORM_NAME] = "type_identifier",
    .kinds[FORM_MEMBER] = ("scoped_identifier(path,name) scoped_type_identifier(path,name) "
                           "field_expression(value,field)"),
    .kinds[FORM_CALL] = "macro_invocation(macro,$)",
    .kinds[FORM_WRAPPER] =
        "try_expression generic_function generic_type reference_expression(value)",
    .kinds[FORM_LIST] = "array_expression tuple_expression tuple_pattern",
    .kinds[FORM_HOLDER] = "arguments",
    .kinds[FORM_DECLARE] = "let_declaration(pattern,value) const_item static_item",
    .kinds[FORM_LOOP] = "for_expression(pattern,value)",
    .kinds[FORM_FUNCTION] = "function_item closure_expression",
    .kinds[FORM_CLASS] = "mod_item impl_item struct_item enum_item",
    .kinds[FORM_BLOCK] = "block",
    .kinds[FORM_IF] = "if_expression",
    .kinds[FORM_RETURN] = "return_expression",
    .kinds[IS_IMPORT] = "use_declaration mod_item",
    .kinds[IS_OWNER] = "trait_item",
    .kinds[IS_BODY] = "block declaration_list match_block",
    .kinds[IS_INERT] =
        ("use_declaration extern_crate_declaration attribute_item inner_attribute_item struct_item "
         "enum_item union_item type_item associated_type function_signature_item "
         "visibility_modifier lifetime where_clause empty_statement"),
    .kinds[IS_CALL] = "macro_invocation",
    .kinds[IS_ARGUMENTS] = "token_tree",
    .kinds[IS_OPERATION] = "compound_assignment_expr range_expression",
    .kinds[IS_LOOP] = "for_expression",
    .kinds[IS_BRANCH] = "if_expression",
    .kinds[IS_ARM] = "match_arm",
    .kinds[IS_ENDING] = "return_expression",
    .kinds[IS_TABLE] = "array_expression",
    .kinds[IS_ROW] = "tuple_expression",
    .keeps_returns = true,
    .read_import = read_import,
    .implied = NAMES("std.", "core.", "tokio.", "async_std."),
    .statement_scopes = true,
    .returns_last_value = true,
    .is_test_code = is_test_code,
    .is_private = is_private,
};

static void add_paths(const char *importer, const struct import *import, struct strings *paths)
{
    add_relative_path(importer, import, paths);
    strings_add(paths, path_join(without_extension(importer), import->module));
}

static bool may_be_module(const char *path, const char *anchor)
{
    return anchor == path && !text_starts(path_base(anchor), "test");
}

static const struct layout layout = {
    .programs = "build.rs",
    .code = ".rs",
    .holds_only_tests = rust_holds_only_tests,
    .add_paths = add_paths,
    .index = "mod",
    .may_be_module = may_be_module,
};

const TSLanguage *tree_sitter_rust(void);
extern const struct ecosystem rust_ecosystem;

extern const struct framework *const rust_frameworks[];

const struct language rust_language = {
    .name = "rust",
    .files = ".rs",
    .interpreters = "rust-script",
    .parser = tree_sitter_rust,
    .ecosystem = &rust_ecosystem,
    .grammar = &grammar,
    .probing = &rust_probing,
    .layout = &layout,
    .tests = &rust_tests,
    .frameworks = rust_frameworks,
    .mutations = &(const struct spelling){"!", "{}", NULL, true},
};
