#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_c_sharp(void);

const struct language csharp_language = {
    .name = "csharp",
    .files = ".cs .csx",
    .parser = tree_sitter_c_sharp,
};
