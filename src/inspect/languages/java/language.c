#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_java(void);

const struct language java_language = {
    .name = "java",
    .files = ".java",
    .interpreters = "java",
    .parser = tree_sitter_java,
};
