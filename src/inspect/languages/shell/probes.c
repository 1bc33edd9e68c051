#include "inspect/checks/units/probing.h"

/* Both hand on the status of the command before them, in a way that `set -e` passes over. */
const struct probing shell_probing = {
    .mark = "(set -- $?; : >>'@PATH@'; exit \"$1\") && :",
    .trap = "(set -- $?; [ $((@IF@)) = 0 ] || kill -9 $$; exit \"$1\") && :",
    .statement = "@DO@; ",
    .around_statement = "{ @DO@; @CODE@; }",
    .around_expression = "{ @DO@; @CODE@; }",
    .lists = "program compound_statement do_group if_statement elif_clause else_clause case_item "
             "subshell",
};
