#include "inspect/languages/language.h"

#include <regex.h>

extern const struct language c_language, cpp_language;

static const struct language *c_or_cpp(const char *path, const char *bytes, size_t length)
{
    regex_t marks;
    if (!text_ends(path, ".h") ||
        regcomp(&marks,
                "^[ \t]*(namespace[ {]|template ?<|class [A-Za-z_]+ *[:{;]?|using [a-zA-Z]+.*;|"
                "(public|private):|#include <[a-z_]+>)",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return text_ends(path, ".C") ? &cpp_language : &c_language;
    bool found =
        regexec(&marks, text_copy(bytes, length < 64 * KIB ? length : 64 * KIB), 0, NULL, 0) == 0;
    regfree(&marks);
    return found ? &cpp_language : &c_language;
}

const TSLanguage *tree_sitter_c(void), *tree_sitter_cpp(void);

const struct language c_language = {
    .name = "c",
    .files = ".c .h",
    .interpreters = "tcc",
    .parser = tree_sitter_c,
    .by_content = c_or_cpp,
};

const struct language cpp_language = {
    .name = "cpp",
    .files = ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .cppm",
    .parser = tree_sitter_cpp,
};
