#include "inspect/checks/units/probing.h"

/* Fake file systems replace File and Dir, and leave IO alone. */
const struct probing ruby_probing = {
    .mark = "$@NAME@ ||= (::IO.new(::IO.sysopen('@PATH@', 'w')).close || 1 rescue 1)",
    .trap = "::Kernel.raise 'trap' if @IF@",
    .statement = " @DO@; ",
    .around_statement = "(@DO@; @CODE@)",
    .around_expression = "(@DO@; @CODE@)",
    .lists = "program body_statement block_body then else do ensure begin",
    .labels = "heredoc_body uninterpreted",
    .clauses = "else ensure",
    .deferred = "lambda",
};
