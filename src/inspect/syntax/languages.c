/* Which language a file is in. */
#include "common/path.h"
#include "inspect/syntax/syntax.h"

#include <regex.h>
#include <string.h>
#include <strings.h>

const TSLanguage *tree_sitter_python(void), *tree_sitter_javascript(void),
    *tree_sitter_typescript(void), *tree_sitter_tsx(void), *tree_sitter_go(void),
    *tree_sitter_rust(void), *tree_sitter_c(void), *tree_sitter_cpp(void), *tree_sitter_java(void),
    *tree_sitter_ruby(void), *tree_sitter_bash(void), *tree_sitter_php(void),
    *tree_sitter_c_sharp(void);

/* `files` has extensions and whole names. Both lists are separated by spaces. */
static const struct dialect {
    struct language language;
    const char *files, *interpreters;
} dialects[] = {
    {{"python", tree_sitter_python}, ".py .pyi .pyw SConstruct SConscript", "python pypy uv"},
    {{"javascript", tree_sitter_javascript}, ".js .mjs .cjs .jsx", "node nodejs bun zx"},
    {{"typescript", tree_sitter_typescript}, ".ts .mts .cts", "deno ts-node tsx"},
    {{"typescript", tree_sitter_tsx}, ".tsx", ""},
    {{"go", tree_sitter_go}, ".go", ""},
    {{"rust", tree_sitter_rust}, ".rs", "rust-script"},
    {{"c", tree_sitter_c}, ".c .h", "tcc"},
    {{"cpp", tree_sitter_cpp}, ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .tpp .inl .cppm", ""},
    {{"java", tree_sitter_java}, ".java", "java"},
    {{"ruby", tree_sitter_ruby}, ".rb .rake .gemspec .ru Rakefile Gemfile", "ruby jruby"},
    {{"shell", tree_sitter_bash},
     ".sh .bash .ksh .zsh .bats .envrc",
     "sh bash dash ash ksh zsh bats"},
    {{"php", tree_sitter_php}, ".php .phtml", "php"},
    {{"csharp", tree_sitter_c_sharp}, ".cs .csx", ""},
};

static bool has_word(const char *list, const char *word, size_t length)
{
    while (*list) {
        size_t size = strcspn(list, " ");
        if (size == length && strncasecmp(list, word, length) == 0)
            return true;
        list += size + (list[size] == ' ');
    }
    return false;
}

static const struct language *by_file_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (has_word(dialects[i].files, name, strlen(name)))
            return &dialects[i].language;
    return NULL;
}

/* The first word that names an interpreter, which skips `env` and its options. */
static const struct language *by_shebang(const char *bytes, size_t length)
{
    char *line = text_copy(bytes, length < 256 ? length : 256);
    if (text_starts(line, "\xef\xbb\xbf"))
        line += 3;
    if (!text_starts(line, "#!"))
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    char *rest = line + 2;
    for (const char *word; (word = strsep(&rest, " \t"));) {
        const char *name = path_base(word);
        for (size_t i = 0; i < COUNT_OF(dialects); i++)
            if (has_word(dialects[i].interpreters, name, strcspn(name, "0123456789.")))
                return &dialects[i].language;
    }
    return NULL;
}

static bool looks_like_cpp(const char *bytes, size_t length)
{
    regex_t marks;
    if (regcomp(&marks,
                "^[ \t]*(namespace[ {]|template ?<|class [A-Za-z_]+ *[:{;]?|using [a-zA-Z]+.*;|"
                "(public|private):|#include <[a-z_]+>)",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found =
        regexec(&marks, text_copy(bytes, length < 64 * KIB ? length : 64 * KIB), 0, NULL, 0) == 0;
    regfree(&marks);
    return found;
}

const struct language *language_of(const char *path, const char *bytes, size_t length)
{
    const char *extension = path_extension(path);
    if (!bytes)
        return by_file_name(*extension ? extension : path_base(path));
    if (text_equal(extension, ".C") ||
        (text_equal(extension, ".h") && looks_like_cpp(bytes, length)))
        extension = ".cpp";
    /* Qt's translations are XML, under TypeScript's extension. */
    if (text_equal(extension, ".ts") && length >= 5 && memcmp(bytes, "<?xml", 5) == 0)
        return NULL;
    const struct language *language = by_file_name(*extension ? extension : path_base(path));
    return language ? language : by_shebang(bytes, length);
}

const struct language *language_at(size_t index)
{
    return index < COUNT_OF(dialects) ? &dialects[index].language : NULL;
}
