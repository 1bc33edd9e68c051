#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_rust(void);
extern const struct ecosystem rust_ecosystem;

const struct language rust_language = {
    .name = "rust",
    .files = ".rs",
    .interpreters = "rust-script",
    .parser = tree_sitter_rust,
    .ecosystem = &rust_ecosystem,
};
