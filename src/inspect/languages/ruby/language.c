#include "inspect/languages/language.h"

const TSLanguage *tree_sitter_ruby(void);

const struct language ruby_language = {
    .name = "ruby",
    .files = ".rb .rake .gemspec .ru Rakefile Gemfile",
    .interpreters = "ruby jruby",
    .parser = tree_sitter_ruby,
};
