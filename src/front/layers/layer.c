#include "front/layers/layer.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"

#include <errno.h>
#include <unistd.h>

const struct tree_listing *layer_stack(const struct tree_listing *tree,
                                       const struct tree_listing *layer)
{
    struct tree_listing *stacked = arena_new(struct tree_listing, 1);
    struct differences pairs = listing_pair(tree, layer);
    const char *covered = NULL; /* nothing of the tree shows below this path */
    for (size_t i = 0; i < pairs.count; i++) {
        const struct tree_entry *lower = pairs.items[i].before, *upper = pairs.items[i].after;
        if (covered && path_within(pairs.items[i].path, covered))
            lower = NULL;
        else if (upper && (upper->opaque || entry_is_leaf(upper)))
            covered = upper->path;
        if (lower && (!upper || (entry_is_directory(lower) && entry_is_directory(upper))))
            list_push(stacked, lower);
        else if (upper && !upper->whiteout)
            list_push(stacked, upper);
    }
    return stacked;
}

const char *content_state(int root_fd, const char *path)
{
    SCOPED_FD parent = open_parent_beneath(root_fd, path, false);
    const char *name = path_base(path);
    struct stat status;
    if (parent < 0 || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? STATE_ABSENT : NULL;
    if (S_ISLNK(status.st_mode)) {
        const char *target = link_target(parent, name);
        return target ? text_format("link %s", target) : NULL;
    }
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? STATE_DIRECTORY : "special";
    SCOPED_FD fd = open_beneath(parent, name, O_RDONLY | O_NONBLOCK, 0);
    struct digest digest;
    digest_start(&digest);
    if (fd < 0 || !digest_add_fd(&digest, fd))
        return NULL;
    return text_format("%s %s", status.st_mode & S_IXUSR ? "program" : "file",
                       digest_finish(&digest));
}

const char *entry_state(const struct tree_entry *entry)
{
    SCOPED_FD root = open_root(entry->root);
    return root < 0 ? NULL : content_state(root, entry->path);
}

static bool same_content(const struct tree_entry *a, const struct tree_entry *b)
{
    if (!a || !b || ((a->mode ^ b->mode) & S_IFMT))
        return false;
    if (S_ISDIR(a->mode))
        return true;
    const char *state = a->stamp.size == b->stamp.size ? entry_state(a) : NULL;
    return state && text_equal(state, entry_state(b));
}

struct differences tree_differences(const struct tree_listing *before,
                                    const struct tree_listing *after)
{
    struct differences pairs = listing_pair(before, after), real = {0};
    for (size_t i = 0; i < pairs.count; i++)
        if (!same_content(pairs.items[i].before, pairs.items[i].after))
            list_push(&real, pairs.items[i]);
    return real;
}

bool copy_leaf(int root_fd, const char *path, int directory, const char *name, mode_t mode)
{
    SCOPED_FD parent = open_parent_beneath(root_fd, path, false);
    if (parent < 0)
        return false;
    const char *target = link_target(parent, path_base(path));
    if (target)
        return symlinkat(target, directory, name) == 0;
    SCOPED_FD from = open_beneath(parent, path_base(path), O_RDONLY | O_NONBLOCK, 0);
    SCOPED_FD to = from < 0 ? -1 : open_beneath(directory, name, O_WRONLY | O_CREAT | O_EXCL, mode);
    return to >= 0 && copy_fd(from, to);
}

bool layer_delete(const char *layer, const char *path, struct error *err)
{
    SCOPED_FD root = open_root(layer);
    SCOPED_FD parent = root < 0 ? -1 : open_parent_beneath(root, path, true);
    /* A file or a whiteout further up covers the path already. */
    if (parent < 0)
        return errno == ENOTDIR || fail_errno(err, "cannot delete %s in a layer", path);
    if (!remove_tree(parent, path_base(path), err))
        return false;
    if (!make_whiteout(parent, path_base(path)))
        return fail_errno(err, "cannot make a whiteout in %s; set TMPDIR to a local file system",
                          layer);
    return true;
}

static bool add_entry(int layer, const struct tree_entry *entry)
{
    SCOPED_FD parent = open_parent_beneath(layer, entry->path, true);
    if (parent < 0)
        return false;
    if (S_ISDIR(entry->mode))
        return mkdirat(parent, path_base(entry->path), 0777) == 0;
    SCOPED_FD root = open_root(entry->root);
    mode_t mode = entry->mode & S_IXUSR ? 0777 : 0666;
    return root >= 0 && copy_leaf(root, entry->path, parent, path_base(entry->path), mode);
}

bool layer_write(const char *layer, const struct differences *differences, struct error *err)
{
    SCOPED_FD root = open_root(layer);
    for (size_t i = 0; i < differences->count; i++) {
        const struct difference *difference = &differences->items[i];
        if (!difference->after && !layer_delete(layer, difference->path, err))
            return false;
        if (difference->after && (root < 0 || !add_entry(root, difference->after)))
            return fail_errno(err, "cannot copy %s into %s", difference->path, layer);
    }
    return true;
}
