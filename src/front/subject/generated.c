#include "front/subject/generated.h"

#include "common/languages.h"
#include "common/path.h"

#include <fnmatch.h>

static const char *const installed_names[] = {
    "node_modules",
    "bower_components",
    ".pnpm-store",
    "site-packages",
    "dist-packages",
    "__pypackages__",
    "__pycache__",
    ".eggs",
    ".tox",
    ".nox",
    NULL,
};
static const char *const cache_patterns[] = {
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache", ".nyc_output",
    ".coverage",   ".DS_Store",     ".*.sw[a-p]",  ".#*",         NULL,
};

/* For those whose name is the user's choice, as a virtualenv's is. */
static bool has_marker(const struct tree_listing *tree, const char *directory)
{
    struct arena_mark mark = arena_mark();
    bool found = false;
    facts_each(row, "marker")
        strings_each(marker, row)
            found = found || listing_find(tree, path_join(directory, marker));
    arena_rewind(mark);
    return found;
}

bool is_installed_directory(const struct tree_listing *tree, const struct tree_entry *entry)
{
    return text_in(path_base(entry->path), installed_names) ||
           (entry_is_directory(entry) && has_marker(tree, entry->path));
}

const char *installed_root(const struct tree_listing *tree, const char *path)
{
    const char *root = NULL;
    for (; !text_equal(path, "."); path = path_parent(path)) {
        const struct tree_entry *entry = listing_find(tree, path);
        if (entry && is_installed_directory(tree, entry))
            root = path;
    }
    return root;
}

bool is_tool_cache(const char *path)
{
    const char *name = path_base(path);
    for (const char *const *pattern = cache_patterns; *pattern; pattern++)
        if (**pattern == *name && fnmatch(*pattern, name, 0) == 0)
            return true;
    return text_ends(path, "node_modules/.cache") || text_ends(path, "node_modules/.vite");
}

struct strings generated_patterns(const struct tree_listing *tree)
{
    struct strings patterns = {0};
    strings_add_table(&patterns, installed_names);
    strings_add_table(&patterns, cache_patterns);
    for (size_t i = 0; i < tree->count; i++)
        if (entry_is_directory(tree->items[i]) && has_marker(tree, tree->items[i]->path))
            strings_add(&patterns, path_as_pattern(tree->items[i]->path));
    return patterns;
}
