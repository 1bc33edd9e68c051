#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_bash(void);

const struct language shell_language = {
    .name = "shell",
    .files = ".sh .bash .ksh .zsh .bats .envrc",
    .interpreters = "sh bash dash ash ksh zsh bats",
    .parser = tree_sitter_bash,
};
