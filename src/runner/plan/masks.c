/* Finds the credentials that lie in a tree, without walking it. */
#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "runner/plan/plan.h"

#include <search.h>
#include <string.h>

#define CONFIG_LIMIT MIB
#define NESTING_LIMIT 16

struct search {
    struct tree *tree;
    int root;
    const struct strings *show;
    void *checkouts, *git_directories; /* already searched: many paths may name one */
};

static int compare_paths(const void *one, const void *other)
{
    return strcmp(one, other);
}

static void keep_path(void *path)
{
    (void)path;
}

/* Not a `struct map`, whose hash would have the runner load libsodium. */
static bool is_first_visit(void **visited, const char *path)
{
    bool is_first = !tfind(path, visited, compare_paths);
    tsearch(path, visited, compare_paths);
    return is_first;
}

/* Through no symlink: a mask below one would replace it with a directory. */
static bool has_entry(const struct search *search, const char *path)
{
    SCOPED_FD entry = open_beneath(search->root, path, O_PATH, 0);
    return entry >= 0;
}

static void add_mask(struct search *search, const char *path, const char *content)
{
    struct tree *tree = search->tree;
    size_t kept = 0;
    for (size_t i = 0; i < tree->masks.count; i++)
        if (path_within(path, tree->masks.items[i].path))
            return;
    for (size_t i = 0; i < tree->masks.count; i++)
        if (!path_within(tree->masks.items[i].path, path))
            tree->masks.items[kept++] = tree->masks.items[i];
    tree->masks.count = kept;
    list_push(&tree->masks, (struct mask){path, content});
}

/* NULL unless it is a regular file of a sensible size. */
static const char *read_entry(const char *root, const char *path)
{
    struct buffer content;
    struct error ignored;
    return file_read_beneath(root, path, CONFIG_LIMIT, &content, &ignored) ? buffer_text(&content)
                                                                           : NULL;
}

static void scrub_config(struct search *search, const char *path)
{
    if (!has_entry(search, path) || strings_contain(search->show, path))
        return;
    const char *text = read_entry(search->tree->path, path);
    const char *scrubbed = text ? git_config_scrub(text) : NULL;
    if (!text || !text_equal(text, scrubbed))
        add_mask(search, path, scrubbed);
}

/* A submodule's name may have slashes, so its git directory lies at any depth below `modules`. */
static void search_git_directories(struct search *search, const char *path, unsigned depth)
{
    struct strings below = {0};
    struct error ignored;
    if (!is_first_visit(&search->git_directories, path))
        return;
    if (has_entry(search, path_join(path, "HEAD"))) {
        /* A reflog quotes the command line of each pull, URL and all. */
        if (has_entry(search, path_join(path, "logs/HEAD")) ||
            has_entry(search, path_join(path, "logs/refs")))
            add_mask(search, path_join(path, "logs"), NULL);
        scrub_config(search, path_join(path, "config"));
        scrub_config(search, path_join(path, "config.worktree"));
        strings_add_all(&below, "modules", "worktrees");
    } else if (depth > 0 && has_entry(search, path)) {
        directory_names(search->root, path, &below, &ignored);
    }
    strings_each(name, &below)
        if (depth < NESTING_LIMIT)
            search_git_directories(search, path_join(path, name), depth + 1);
}

/* `.git` may be the directory, a symlink to it, or a file that names it. */
static void search_checkout(struct search *search, const char *checkout, unsigned depth)
{
    const char *root = search->tree->path, *entry = path_join(checkout, ".git");
    if (!is_first_visit(&search->checkouts, checkout) || !has_entry(search, entry))
        return;
    const char *pointer = read_entry(root, entry);
    if (pointer && text_starts(pointer, "gitdir:")) {
        const char *target = text_trim(pointer + strlen("gitdir:"));
        entry = target[0] == '/' ? target : path_join(checkout, target);
    }
    const char *resolved = resolved_path(entry[0] == '/' ? entry : path_join(root, entry));
    const char *inside = resolved ? path_below(resolved, root) : NULL;
    if (inside)
        search_git_directories(search, inside, 0);

    const char *gitmodules = read_entry(root, path_join(checkout, ".gitmodules"));
    struct strings submodules = git_submodule_paths(gitmodules ? gitmodules : "");
    strings_each(submodule, &submodules)
        if (depth < NESTING_LIMIT && path_is_plain(submodule))
            search_checkout(search, path_join(checkout, submodule), depth + 1);
}

static void scrub_single_file(struct tree *tree)
{
    const char *directory = path_parent(tree->path), *name = path_base(tree->path);
    if (!text_is(name, "config", "config.worktree") || !file_exists(path_join(directory, "HEAD")))
        return;
    const char *text = read_entry(directory, name);
    list_push(&tree->masks, (struct mask){".", git_config_scrub(text ? text : "")});
}

bool masks_find(struct tree *tree, const struct strings *hide, const struct strings *show,
                struct error *err)
{
    if (!S_ISDIR(tree->status.st_mode)) {
        scrub_single_file(tree);
        return true;
    }
    SCOPED_FD root = open_root(tree->path);
    if (root < 0)
        return fail_errno(err, "cannot open %s", tree->path);
    struct search search = {.tree = tree, .root = root, .show = show};
    strings_each(given, hide) {
        const char *path = path_normalise(given);
        if (!path_is_plain(path))
            return fail(err, "--hide %s: name a path relative to the workspace, and inside it",
                        given);
        if (has_entry(&search, path))
            add_mask(&search, path, NULL);
    }
    struct strings credentials = credentials_in(root);
    strings_each(path, &credentials)
        if (!strings_contain(show, path) && has_entry(&search, path))
            add_mask(&search, path, NULL);
    search_git_directories(&search, ".", 0);
    search_checkout(&search, ".", 0);
    tdestroy(search.checkouts, keep_path);
    tdestroy(search.git_directories, keep_path);
    return true;
}
