#include "inspect/project/imports.h"

#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/languages/language.h"

#include <string.h>

#define LONGEST_IMPORT 300

static const char *language_name(const char *path)
{
    const struct language *language = language_of(path, NULL, 0);
    return language ? language->name : NULL;
}

bool may_have_imports(const char *path)
{
    return word_in(language_name(path), "python javascript typescript go c cpp ruby php rust");
}

/* The directories above the file that are no packages, and so may be on Python's path. */
static struct strings python_roots_above(const char *path)
{
    struct strings roots = {0};
    do {
        path = path_parent(path);
        if (text_equal(path, ".") || !file_exists(path_join(path, "__init__.py")))
            strings_add(&roots, path);
    } while (!text_equal(path, "."));
    return roots;
}

/* Importing a module runs every package on the way to it. */
static void add_with_packages(struct strings *paths, const char *root, const char *below)
{
    strings_add(paths, path_join(root, below));
    for (; *below && !text_equal(below, "."); below = path_parent(below))
        strings_add(paths, path_join(path_join(root, below), "__init__"));
}

static void add_module(struct strings *paths, const char *importer, const struct strings *roots,
                       const char *module)
{
    size_t dots = strspn(module, ".");
    const char *below = text_substitute(module + dots, ".", "/");
    for (size_t i = 0; i < dots; i++)
        importer = path_parent(importer);
    if (dots)
        add_with_packages(paths, importer, below);
    for (size_t i = 0; !dots && i < roots->count; i++)
        add_with_packages(paths, roots->items[i], below);
}

/* `at` is at a statement's first word. Each name after `from X import` may be a module too. */
static void add_python_statement(struct strings *paths, const char *importer,
                                 const struct strings *roots, const char *at)
{
    size_t length = strcspn(at, "\n(");
    length += at[length] == '(' ? strcspn(at + length, ")") : 0;
    char *rest = text_copy(at, length < 20 * LONGEST_IMPORT ? length : 20 * LONGEST_IMPORT);
    const char *package = NULL, *previous = "";
    for (const char *word; (word = strsep(&rest, " \t\r\n(),;\\"));) {
        if (!*word)
            continue;
        if (text_equal(previous, "from"))
            add_module(paths, importer, roots, package = word);
        else if (!text_is(word, "from", "import", "as") && !text_equal(previous, "as"))
            add_module(paths, importer, roots,
                       !package                  ? word
                       : text_ends(package, ".") ? text_format("%s%s", package, word)
                                                 : text_format("%s.%s", package, word));
        previous = word;
    }
}

static struct strings python_imports(const char *path, const char *text)
{
    struct strings paths = {0}, roots = python_roots_above(path);
    for (const char *at = text; *at; at += strcspn(at, "\n;:")) {
        at += strspn(at, " \t\r\n;:");
        if (text_starts(at, "import ") || text_starts(at, "from "))
            add_python_statement(&paths, path, &roots, at);
    }
    return paths;
}

/* The modules that it declares, but for those that only a test build has. */
static struct strings rust_imports(const char *path, const char *text)
{
    struct strings paths = {0};
    const char *stem = text_copy(path, (size_t)(path_extension(path) - path));
    for (const char *at = text; (at = strstr(at, "mod ")); at++) {
        const char *name = at + strlen("mod "), *start = at;
        size_t length = strcspn(name, " \n;{");
        if (name[length] != ';' || length > LONGEST_IMPORT)
            continue;
        while (start > text && at - start < LONGEST_IMPORT && !strchr(";}", start[-1]))
            start--;
        const char *before = text_copy(start, (size_t)(at - start));
        name = text_copy(name, length);
        if (text_is(name, "test", "tests") || strstr(strstr(before, "cfg(") ?: "", "test"))
            continue;
        strings_add(&paths, path_join(path_parent(path), name));
        strings_add(&paths, path_join(stem, name));
    }
    return paths;
}

/* Go names a directory after its module's path, which may end anywhere. */
static void add_quoted(struct strings *paths, const char *importer, const char *name, bool is_go)
{
    const char *path = path_normalise(path_join(path_parent(importer), name));
    if (!is_go)
        strings_add(paths, path);
    /* TypeScript names a file by what it will be compiled to. */
    if (word_in(path_extension(path), ".js .mjs .cjs .jsx"))
        strings_add(paths, text_copy(path, (size_t)(path_extension(path) - path)));
    for (const char *slash = name; is_go && (slash = strchr(slash, '/'));)
        for (const char *root = (slash++, importer); !text_equal(root, ".");)
            strings_add(paths, path_join(root = path_parent(root), slash));
}

struct strings imported_paths(const char *path, const char *text)
{
    if (text_equal(language_name(path), "python"))
        return python_imports(path, text);
    if (text_equal(language_name(path), "rust"))
        return rust_imports(path, text);
    bool is_go = text_equal(language_name(path), "go");
    const char *functions = is_go ? strstr(text, "\nfunc ") : NULL;
    struct strings paths = {0};
    for (const char *at = text; (at = strpbrk(at, "'\"`")) && (!functions || at < functions);
         at++) {
        const char *word_end = at, *end = strchr(at + 1, *at);
        while (word_end > text && strchr(" \t\r\n(", word_end[-1]))
            word_end--;
        const char *word = word_end - text > 16 ? word_end - 16 : text;
        word = text_copy(word, (size_t)(word_end - word));
        bool imports = is_go || text_ends(word, "from") || text_ends(word, "import") ||
                       text_ends(word, "require") || text_ends(word, "include") ||
                       text_ends(word, "require_relative") || text_ends(word, "_once");
        if (imports && end && end - at < LONGEST_IMPORT)
            add_quoted(&paths, path, text_copy(at + 1, (size_t)(end - at - 1)), is_go);
    }
    return paths;
}
