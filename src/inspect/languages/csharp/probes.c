#include "inspect/checks/units/probing.h"

#define CONDITIONALS "preproc_if preproc_else preproc_elif"

static const char *with_declaration(const struct outline *outline, struct site *declaration)
{
    if (!site_is(declaration, "field_declaration") ||
        !site_is(declaration->parent->parent, "class_declaration"))
        return NULL;
    return declared_with(outline, declaration, "static") ? "static bool @NAME@ = @DO@; "
                                                         : "bool @NAME@ = @DO@; ";
}

/* A body after `=>` that gives no value. */
static const char *around(const struct outline *outline, struct site *code)
{
    if (site_is(code->parent, "lambda_expression") &&
        declared_with(outline, code, "Action EventHandler"))
        return "{ if (@DO@) { @CODE@; } }";
    if (!site_is(code->parent, "arrow_expression_clause"))
        return NULL;
    struct site *owner = code->parent->parent;
    bool is_void = site_is(owner, "constructor_declaration destructor_declaration") ||
                   text_equal(site_text(outline, site_part(owner, "returns|type")), "void") ||
                   text_is(node_text(outline->syntax, node_field(owner->node, "name")), "set",
                           "init", "add", "remove");
    return is_void ? "((global::System.Action)(() => { if (@DO@) { @CODE@; } }))()" : NULL;
}

static const char *conditions(const struct outline *outline, struct site *site)
{
    (void)outline;
    while ((site = site->parent))
        if (site_is(site, CONDITIONALS))
            return " ";
    return "";
}

/* Either probe is true, unless it throws. */
const struct probing csharp_probing = {
    .mark = "global::System.IO.Directory.CreateDirectory(\"@PATH@\") != null",
    .trap = "global::System.Convert.ToByte(@IF@ ? -1 : 0) == 0",
    .statement = "if (@DO@) { } ",
    .around_statement = "{ if (@DO@) { } @CODE@ }",
    .around_expression = "(@DO@ ? @CODE@ : throw new global::System.Exception())",
    .breaker = "%% ",
    .lists = "block switch_section global_statement " CONDITIONALS,
    .namespaces = "compilation_unit declaration_list " CONDITIONALS,
    .labels = "*pattern *_literal *_expression identifier when_clause discard preproc_*",
    .clauses = "switch_section",
    .deferred = "arrow_expression_clause accessor_declaration",
    .shared = "const interface enum delegate",
    .around = around,
    .conditions = conditions,
    .falls_through = true,
    .initialisers = "constructor_initializer",
    .executing =
        "invocation_expression object_creation_expression implicit_object_creation_expression",
    .with_declaration = with_declaration,
};
