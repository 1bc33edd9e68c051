#include "inspect/checks/units/probing.h"

static bool is_declaration(const struct outline *outline, struct site *site)
{
    (void)outline;
    return site_is(site, "type_declaration import_declaration") && !site->function;
}

const struct probing go_probing = {
    .mark = "@NAME@.Do(func() { _ = @FILE@syscall.Mkdir(\"@PATH@\", 0700) })",
    .trap = "if @IF@ { panic(\"trap\") }",
    .prelude = "; import @FILE@syscall \"syscall\"; import @FILE@sync \"sync\"",
    .prelude_follows = "package_clause",
    .epilogue = "\nvar @NAME@ @FILE@sync.Once\n",
    .statement = "@DO@; ",
    .around_statement = "{ @DO@; @CODE@ }",
    .on_load = "\nfunc init() { @DO@ }\n",
    .loads_last = true,
    .lists = "block statement_list expression_case default_case type_case communication_case",
    .is_declaration = is_declaration,
};
