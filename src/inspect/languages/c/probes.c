#include "common/words.h"
#include "inspect/checks/units/probing.h"

#define CONDITIONALS "preproc_if preproc_ifdef preproc_else preproc_elif"

/* A header's guard against being included twice is no condition. */
static const char *conditions(const struct outline *outline, struct site *site)
{
    (void)outline;
    while ((site = site->parent))
        if (site_is(site, CONDITIONALS) && ((site->parent && site->parent->parent) ||
                                            !node_is(ts_node_child(site->node, 0), "#ifndef")))
            return " ";
    return "";
}

static bool is_constant(const struct outline *outline, struct site *function)
{
    site_each(part, function)
        if (site_is(part, "type_qualifier") &&
            word_in(site_text(outline, part), "constexpr consteval"))
            return true;
    return false;
}

static bool is_declaration(const struct outline *outline, struct site *site)
{
    (void)outline;
    return !site->function && site_is(site, "type_definition alias_declaration");
}

/* It includes nothing, as a file's own macros must come before any header. It keeps errno, and
 * allows for a project that makes warnings errors. */
static const char prelude[] =
    "#ifndef @FILE@\n#define @FILE@\n"
    "#ifndef __cplusplus\n#pragma GCC diagnostic ignored "
    "\"-Wdeclaration-after-statement\"\n#endif\n"
    "extern int @FILE@mkdir(const char *, unsigned) __asm__(\"mkdir\");\n"
    "extern int *@FILE@errno(void) __asm__(\"__errno_location\");\n"
    "__attribute__((weak, visibility(\"hidden\"))) void @FILE@mark(int, const char *);\n"
    "void @FILE@mark(int number, const char *path) {\n"
    "  static int last[256];\n"
    "  int *seen = &last[number % 256], error = *@FILE@errno();\n"
    "  if (__atomic_load_n(seen, __ATOMIC_RELAXED) == number) return;\n"
    "  __atomic_store_n(seen, number, __ATOMIC_RELAXED);\n"
    "  @FILE@mkdir(path, 0700);\n"
    "  *@FILE@errno() = error;\n"
    "}\n#endif\n#line 1\n";

const struct probing c_probing = {
    .mark = "@FILE@mark(@NUMBER@, \"@PATH@\");",
    .trap = "if (@IF@) { __builtin_trap(); }",
    .prelude = prelude,
    .statement = "@DO@ ",
    .own_line = "@DO@\n#line @LINE@\n",
    .around_statement = "{ @DO@ @CODE@ }",
    .on_load = "\n#ifndef @NAME@loaded\n#define @NAME@loaded\n"
               "__attribute__((constructor)) static void @NAME@(void) { @DO@ }\n"
               "#endif\n#line @LINE@\n",
    .lists = "compound_statement case_statement labeled_statement " CONDITIONALS,
    .namespaces = "translation_unit declaration_list " CONDITIONALS,
    .clauses = "case_statement",
    .line_starters = "preproc_if preproc_ifdef preproc_def preproc_function_def preproc_call",
    .refuses_marks = is_constant,
    .conditions = conditions,
    .is_declaration = is_declaration,
    .falls_through = true,
    .initialisers = "field_initializer_list",
};
