#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_go(void);
extern const struct ecosystem go_ecosystem;

const struct language go_language = {
    .name = "go",
    .files = ".go",
    .parser = tree_sitter_go,
    .ecosystem = &go_ecosystem,
};
