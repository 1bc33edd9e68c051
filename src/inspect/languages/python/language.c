#include "inspect/languages/python/source.h"

const TSLanguage *tree_sitter_python(void);
extern const struct ecosystem python_ecosystem;

const struct language python_language = {
    .name = "python",
    .files = ".py .pyi .pyw SConstruct SConscript",
    .interpreters = "python pypy uv",
    .parser = tree_sitter_python,
    .ecosystem = &python_ecosystem,
    .grammar = &python_grammar,
};
