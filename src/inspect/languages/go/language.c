#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_go(void);

const struct language go_language = {
    .name = "go",
    .files = ".go",
    .parser = tree_sitter_go,
};
