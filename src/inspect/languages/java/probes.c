#include "inspect/checks/units/probing.h"

static bool stays_first(const struct outline *outline, struct site *statement)
{
    (void)outline;
    return site_is(statement, "explicit_constructor_invocation");
}

static const char *with_declaration(const struct outline *outline, struct site *declaration)
{
    if (!site_is(declaration, "field_declaration"))
        return NULL;
    return declared_with(outline, declaration, "static") ? "static { @DO@ } " : "{ @DO@ } ";
}

/* A lambda that gives no value, and an arm of a switch that gives one. */
static const char *around(const struct outline *outline, struct site *code)
{
    if (site_is(code->parent, "lambda_expression") &&
        declared_with(outline, code, "Runnable Consumer BiConsumer IntConsumer"))
        return "{ @DO@ @CODE@; }";
    if (!site_is(code, "expression_statement") || !site_is(code->parent, "switch_rule"))
        return NULL;
    struct site *whole = code->parent->parent->parent;
    bool is_statement = site_is(whole->parent, "block constructor_body labeled_statement "
                                               "switch_block_statement_group");
    return is_statement ? NULL : "{ @DO@ yield @CODE@ }";
}

const struct probing java_probing = {
    .mark = "if (java.lang.System.getProperty(\"@NAME@\") == null) { java.lang.System.setProperty("
            "\"@NAME@\", \"\" + new java.io.File(\"@PATH@\").mkdir()); }",
    .trap = "if (@IF@) { throw new java.lang.Error(); }",
    .statement = "@DO@ ",
    .around_statement = "{ @DO@ @CODE@ }",
    .around_expression = "{ @DO@ return @CODE@; }",
    .breaker = "%% ",
    .lists = "block constructor_body switch_block_statement_group",
    .namespaces = "program class_body interface_body enum_body_declarations",
    .labels = "switch_label",
    .clauses = "switch_block_statement_group switch_rule",
    .shared = "final interface enum",
    .stays_first = stays_first,
    .around = around,
    .falls_through = true,
    .executing = "method_invocation object_creation_expression",
    .with_declaration = with_declaration,
};
