#include "front/backends/local/tree.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "common/values.h"
#include "front/layers/copy.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Left alone, these would make the tests import and run the original, unpatched files. */
static const char *const self_naming_files[] = {
    "**/site-packages/*.pth", "**/site-packages/*.egg-link", "**/site-packages/__editable__*.py",
    "**/site-packages/_*_editable*.py"};

/* Replaces a text file of the copy with what `edit` makes of it. */
static bool rewrite(const struct local_tree *tree, const char *path,
                    const char *edit(const struct local_tree *, const char *), struct error *err)
{
    struct buffer content;
    struct stat status;
    const char *full = path_join(tree->top, path);
    if (!file_read_beneath(tree->top, path, MIB, &content, err) || stat(full, &status) < 0 ||
        strlen(buffer_text(&content)) != content.length)
        return true;
    const char *edited = edit(tree, content.data);
    return text_equal(edited, content.data) ||
           file_replace(full, edited, strlen(edited), status.st_mode & 0777, err);
}

static const char *point_to_copy(const struct local_tree *tree, const char *git_file)
{
    struct strings named = text_values(git_file, "gitdir");
    return named.count && named.items[0][0] == '/'
               ? text_format("gitdir: %s%s\n", tree->root, named.items[0])
               : git_file;
}

static const char *without_secrets(const struct local_tree *tree, const char *config)
{
    (void)tree;
    return git_config_scrub(config);
}

static bool names_workspace(const struct tree_listing *files, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(self_naming_files); i++)
        if (path_matches(self_naming_files[i], path))
            return true;
    const char *bin = path_parent(path);
    return text_equal(path_base(bin), "bin") &&
           listing_find(files, path_join(path_parent(bin), "pyvenv.cfg"));
}

static bool relocate_files(const struct local_tree *tree, struct error *err)
{
    struct tree_listing files;
    if (!listing_read(tree->top, true, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i]->path, *full = path_join(tree->top, path);
        const char *target = S_ISLNK(files.items[i]->mode) ? link_target(AT_FDCWD, full) : NULL;
        if (target && path_within(target, tree->workspace) &&
            (unlink(full) < 0 || symlink(local_relocate(tree, target), full) < 0))
            return fail_errno(err, "cannot copy the link %s", path);
        if (!target && names_workspace(&files, path) && !rewrite(tree, path, local_relocate, err))
            return false;
    }
    return true;
}

static struct map hidden_paths(const struct launch *launch)
{
    SCOPED_FD top = open(launch->run.workspace, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct strings credentials = credentials_in(top);
    struct map hidden = map_of(launch->driver.hide);
    strings_each(path, &credentials)
        if (!strings_contain(&launch->driver.show, path))
            map_put(&hidden, path, path);
    return hidden;
}

bool local_tree_build(const struct sandbox *sandbox, const struct launch *launch, const char *root,
                      struct local_tree *tree, struct error *err)
{
    *tree = (struct local_tree){.workspace = sandbox->workspace,
                                .scratch = sandbox->scratch,
                                .root = root,
                                .top = text_format("%s%s", root, sandbox->workspace)};
    strings_each(path, &launch->run.layers)
        local_adopt(tree, path);
    strings_each(path, &launch->run.ro)
        local_adopt(tree, path);
    struct map hidden = hidden_paths(launch), none = {0};
    if (!copy_stack(tree->workspace, tree->top, &hidden, err) ||
        !rewrite(tree, ".git/config", without_secrets, err) ||
        (sandbox->links.ro.count && !rewrite(tree, ".git", point_to_copy, err)))
        return false;
    const struct local_tree beside = {.top = root};
    strings_each(path, &sandbox->links.ro)
        if (!copy_stack(path, text_format("%s%s", root, path), &none, err) ||
            (text_starts(path_base(path), "config") &&
             !rewrite(&beside, path + 1, without_secrets, err)))
            return false;
    strings_each(layer, &launch->run.layers)
        if (!copy_stack(layer, tree->top, &none, err))
            return false;
    return launch->inspecting || relocate_files(tree, err);
}
