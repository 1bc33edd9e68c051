#include "inspect/checks/units/probing.h"

static bool stays_first(const struct outline *outline, struct site *statement)
{
    (void)outline;
    return site_is(statement, "hash_bang_line") ||
           (site_is(statement, "expression_statement") && site_has(statement + 1, FORM_STRING));
}

/* The work is in a string, where no type checker, bundler or module system can object to it. */
const struct probing script_probing = {
    .mark = "void(Object(Object).@NAME@||Function(\"try{"
            "Object.defineProperty(Object,'@NAME@',{value:1});"
            "process.getBuiltinModule?process.getBuiltinModule('fs').mkdirSync('@PATH@'):"
            "process.binding('fs').mkdir('@PATH@',511,false,undefined,{})}catch(e){}\")())",
    .trap = "void Function(\"if(@IF@)throw Error('trap')\")()",
    .statement = "@DO@;",
    .around_statement = "{@DO@;@CODE@}",
    .around_expression = "(@DO@,@CODE@)",
    .lists = "program statement_block switch_case switch_default",
    .clauses = "switch_case switch_default",
    .stays_first = stays_first,
    .falls_through = true,
    .initialisers = "accessibility_modifier",
};
