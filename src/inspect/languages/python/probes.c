#include "inspect/checks/units/probing.h"

static bool postpones_annotations(const struct outline *outline)
{
    for (struct site *site = outline->sites + 1; site < outline->sites->end; site = site->end) {
        if (site_is(site, "future_import_statement"))
            return true;
        if (!site_is(site, "expression_statement") || !site_has(site + 1, FORM_STRING))
            break;
    }
    return false;
}

/* An annotation that loading evaluates, or that a class or a decorator may act on. */
static bool is_declaration(const struct outline *outline, struct site *site)
{
    if (site_is(site, "assignment") && site_part(site, "type") && !site->function)
        return site_has(site->scope->owner, FORM_CLASS) || !postpones_annotations(outline);
    if (!site_is(site, "type") || !site->function || site_is(site->parent, "assignment"))
        return false;
    return site->function->definition != site->function->site || !postpones_annotations(outline);
}

/* Tests replace `open` and the members of `os`, and leave `posix` alone. */
#define POSIX "__import__('posix')"

const struct probing python_probing = {
    .mark = "('@NAME@' in " POSIX ".__dict__ or " POSIX ".__dict__.update(@NAME@=" POSIX
            ".close(" POSIX ".open('@PATH@', 65))))",
    .trap = "(@IF@ and 1 // 0)",
    .statement = "@DO@; ",
    .own_line = "@DO@\n@INDENT@",
    .around_expression = " (@DO@, (@CODE@))[1]",
    .lists = "module block",
    .clauses = "case_clause except_group_clause",
    .line_starters = "if_statement for_statement while_statement with_statement try_statement "
                     "match_statement class_definition function_definition decorated_definition",
    .is_declaration = is_declaration,
};
