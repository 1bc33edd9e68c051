#include "inspect/checks/deep/operators.h"
#include "inspect/checks/units/probing.h"
#include "inspect/languages/javascript/source.h"
#include "inspect/project/layout.h"

extern const struct language typescript_language;

/* Qt's translations are XML, under TypeScript's extension. */
static const struct language *unless_xml(const char *path, const char *bytes, size_t length)
{
    return text_ends(path, ".ts") && length >= 5 && text_starts(bytes, "<?xml")
               ? NULL
               : &typescript_language;
}

static void add_paths(const char *importer, const struct import *import, struct strings *paths)
{
    add_relative_path(importer, import, paths);
    /* TypeScript names a file by what it will be compiled to. */
    if (name_matches(import->module, "*.js *.mjs *.cjs *.jsx"))
        strings_add(paths, without_extension(paths->items[paths->count - 1]));
}

static const struct layout layout = {
    .runners = "jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* "
               ".mocharc* .taprc",
    .declarations = "*.d.ts *.d.mts *.d.cts",
    .code = SCRIPT_EXTENSIONS,
    .test_openings = NAMES("test(", "test.", "it(", "describe(", "await test("),
    .add_paths = add_paths,
    .index = "index",
    .imports_any_name = true,
};

const TSLanguage *tree_sitter_javascript(void), *tree_sitter_typescript(void),
    *tree_sitter_tsx(void);
extern const struct ecosystem javascript_ecosystem;

extern const struct framework *const javascript_frameworks[];

const struct language javascript_language = {
    .name = "javascript",
    .files = ".js .mjs .cjs .jsx",
    .interpreters = "node nodejs bun zx",
    .parser = tree_sitter_javascript,
    .ecosystem = &javascript_ecosystem,
    .grammar = &script_grammar,
    .probing = &script_probing,
    .layout = &layout,
    .tests = &script_tests,
    .names = &script_resolver,
    .frameworks = javascript_frameworks,
    .mutations = &(const struct spelling){"!", ";", "undefined", false},
    .recorder = &script_recorder,
    .placer = &script_placer,
};

const struct language typescript_language = {
    .name = "typescript",
    .files = ".ts .mts .cts",
    .interpreters = "deno ts-node tsx",
    .parser = tree_sitter_typescript,
    .grammar = &script_grammar,
    .probing = &script_probing,
    .layout = &layout,
    .tests = &script_tests,
    .names = &script_resolver,
    .by_content = unless_xml,
    .mutations = &(const struct spelling){"!", ";", "undefined as any", true},
    .placer = &script_placer,
};

const struct language tsx_language = {
    .name = "typescript",
    .files = ".tsx",
    .parser = tree_sitter_tsx,
    .grammar = &script_grammar,
    .probing = &script_probing,
    .layout = &layout,
    .tests = &script_tests,
    .names = &script_resolver,
    .mutations = &(const struct spelling){"!", ";", "undefined as any", true},
    .placer = &script_placer,
};
