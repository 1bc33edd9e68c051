#include "inspect/checks/units/probing.h"

static bool stays_first(const struct outline *outline, struct site *statement)
{
    (void)outline;
    return site_is(statement, "declare_statement namespace_definition");
}

static bool is_declaration(const struct outline *outline, struct site *site)
{
    (void)outline;
    return site_is(site, "namespace_use_declaration interface_declaration");
}

const struct probing php_probing = {
    .mark = "(\\is_file('@PATH@') || \\touch('@PATH@'))",
    .trap = "(@IF@ && \\intdiv(1, 0))",
    .statement = "@DO@; ",
    .around_statement = "{ @DO@; @CODE@ }",
    .around_expression = "([@DO@, @CODE@][1])",
    .lists = "program compound_statement colon_block case_statement default_statement",
    .labels = "php_tag text text_interpolation",
    .clauses = "case_statement default_statement",
    .stays_first = stays_first,
    .falls_through = true,
    .initialisers = "property_promotion_parameter",
    .is_declaration = is_declaration,
};
