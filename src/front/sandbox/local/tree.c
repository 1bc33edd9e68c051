#include "front/sandbox/local/tree.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "common/values.h"
#include "front/sandbox/local/copy.h"

#include <ctype.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Left alone, these would make the tests import and run the original, unpatched files. */
static const char *const self_naming_files[] = {
    "**/site-packages/*.pth", "**/site-packages/*.egg-link", "**/site-packages/__editable__*.py",
    "**/site-packages/_*_editable*.py"};

static bool continues_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("._-", letter));
}

/* Earlier jobs wrote down where their copies lay. Every root has the same length, and differs from
 * ours only in the name of the job's directory. */
static void replace_other_roots(const struct local_tree *tree, char *bytes, size_t length)
{
    size_t whole = strlen(tree->root), shared = strlen(tree->scratch);
    const char *last = strrchr(tree->root, '/'), *end = bytes + length;
    for (char *at = bytes; (at = memmem(at, (size_t)(end - at), tree->root, shared)); at++)
        if ((size_t)(end - at) >= whole &&
            memcmp(at + (last - tree->root), last, strlen(last)) == 0)
            memcpy(at, tree->root, whole);
}

static bool adopt_file(const struct local_tree *tree, const char *path, size_t size)
{
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    char *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool names_a_job =
        bytes != MAP_FAILED && memmem(bytes, size, tree->scratch, strlen(tree->scratch));
    /* The lock lasts as long as this job, so another that needs the file waits its turn. */
    if (names_a_job && flock(fd, LOCK_EX) == 0)
        replace_other_roots(tree, bytes, size);
    else
        close_fd(&fd);
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    return fd >= 0;
}

static void adopt_below(struct local_tree *tree, const char *path)
{
    struct stat status;
    struct strings names = {0};
    struct error unreadable;
    if (!path_within(path, tree->scratch) || lstat(path, &status) < 0 ||
        strings_contain(&tree->adopted, path))
        return;
    if (S_ISREG(status.st_mode) && adopt_file(tree, path, (size_t)status.st_size))
        strings_add(&tree->adopted, path);
    if (S_ISDIR(status.st_mode))
        directory_names(AT_FDCWD, path, &names, &unreadable);
    strings_each(name, &names)
        adopt_below(tree, path_join(path, name));
}

const char *local_relocate(const struct local_tree *tree, const char *text)
{
    struct buffer moved = {0};
    size_t length = strlen(tree->workspace);
    for (const char *at = text; *at; at++) {
        if (text_starts(at, tree->workspace) && !continues_name(at[length]) &&
            (at == text || !continues_name(at[-1])))
            buffer_add_text(&moved, tree->root);
        buffer_add(&moved, at, 1);
    }
    replace_other_roots(tree, buffer_text(&moved), moved.length);
    return moved.data;
}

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

static bool names_workspace(const struct snapshot *files, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(self_naming_files); i++)
        if (path_matches(self_naming_files[i], path))
            return true;
    const char *bin = path_parent(path);
    return text_equal(path_base(bin), "bin") &&
           map_get(&files->entries, path_join(path_parent(bin), "pyvenv.cfg"));
}

static bool relocate_files(const struct local_tree *tree, struct error *err)
{
    struct snapshot files;
    if (!snapshot_take(tree->top, &files, err))
        return false;
    strings_each(path, &files.paths) {
        const struct stat *status = map_get(&files.entries, path);
        const char *full = path_join(tree->top, path);
        const char *target = S_ISLNK(status->st_mode) ? link_target(AT_FDCWD, full) : NULL;
        if (target && path_within(target, tree->workspace) &&
            (unlink(full) < 0 || symlink(local_relocate(tree, target), full) < 0))
            return fail_errno(err, "cannot copy the link %s", path);
        if (!target && names_workspace(&files, path) && !rewrite(tree, path, local_relocate, err))
            return false;
    }
    return true;
}

static struct strings hidden_paths(const struct launch *launch)
{
    SCOPED_FD top = open(launch->run.workspace, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct strings hidden = {0}, credentials = credentials_in(top);
    strings_extend(&hidden, &launch->driver.hide);
    strings_each(path, &credentials)
        if (!strings_contain(&launch->driver.show, path))
            strings_add(&hidden, path);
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
        adopt_below(tree, path);
    strings_each(path, &launch->run.ro)
        adopt_below(tree, path);
    struct strings hidden = hidden_paths(launch), none = {0};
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
