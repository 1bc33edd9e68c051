#include "inspect/languages/javascript/source.h"

extern const struct language typescript_language;

/* Qt's translations are XML, under TypeScript's extension. */
static const struct language *unless_xml(const char *path, const char *bytes, size_t length)
{
    return text_ends(path, ".ts") && length >= 5 && text_starts(bytes, "<?xml")
               ? NULL
               : &typescript_language;
}

const TSLanguage *tree_sitter_javascript(void), *tree_sitter_typescript(void),
    *tree_sitter_tsx(void);
extern const struct ecosystem javascript_ecosystem;

const struct language javascript_language = {
    .name = "javascript",
    .files = ".js .mjs .cjs .jsx",
    .interpreters = "node nodejs bun zx",
    .parser = tree_sitter_javascript,
    .ecosystem = &javascript_ecosystem,
    .grammar = &script_grammar,
};

const struct language typescript_language = {
    .name = "typescript",
    .files = ".ts .mts .cts",
    .interpreters = "deno ts-node tsx",
    .parser = tree_sitter_typescript,
    .grammar = &script_grammar,
    .by_content = unless_xml,
};

const struct language tsx_language = {
    .name = "typescript",
    .files = ".tsx",
    .parser = tree_sitter_tsx,
    .grammar = &script_grammar,
};
