#include "front/subject/generated.h"

#include "common/languages.h"
#include "common/path.h"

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
    return facts_match("installed", path_base(entry->path)) ||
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
    return facts_match("caches", path_base(path)) || text_ends(path, "node_modules/.cache") ||
           text_ends(path, "node_modules/.vite");
}

struct strings generated_patterns(const struct tree_listing *tree)
{
    struct strings patterns = facts_words("installed"), caches = facts_words("caches");
    strings_extend(&patterns, &caches);
    for (size_t i = 0; i < tree->count; i++)
        if (entry_is_directory(tree->items[i]) && has_marker(tree, tree->items[i]->path))
            strings_add(&patterns, path_as_pattern(tree->items[i]->path));
    return patterns;
}
