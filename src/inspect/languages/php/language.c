#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_php(void);

const struct language php_language = {
    .name = "php",
    .files = ".php .phtml",
    .interpreters = "php",
    .parser = tree_sitter_php,
};
