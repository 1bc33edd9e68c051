#include "runner/shared/trees.h"

#include "common/files.h"
#include "runner/shared/identity.h"
#include "runner/shared/tree_copy.h"

#include <errno.h>
#include <string.h>
#include <sys/mount.h>

const char *tree_name(size_t index)
{
    return text_format("t%zu", index);
}

static const char *files_of(const struct tree *tree)
{
    return tree->copy ?: tree->path;
}

static bool set_attributes(int fd, struct mount_attr attributes)
{
    return mount_setattr(fd, "", AT_EMPTY_PATH, &attributes, sizeof attributes) == 0;
}

static bool open_mount(const char *path, uint64_t flags, int *fd, struct error *err)
{
    *fd = open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
    if (*fd < 0 && errno == EINVAL)
        return fail(err,
                    "cannot show %s, because other file systems are mounted below it; "
                    "unmount them, or name a directory that holds none",
                    path);
    struct mount_attr attributes = {.attr_set = flags | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
                                    .propagation = MS_PRIVATE};
    return (*fd >= 0 && set_attributes(*fd, attributes)) ||
           fail_errno(err, "cannot take hold of %s", path);
}

bool trees_open(const struct plan *plan, const char *disk, struct tree_mounts *mounts,
                struct error *err)
{
    *mounts = (struct tree_mounts){arena_new(int, plan->trees.count), -1, -1};
    for (size_t i = 0; i < plan->trees.count; i++)
        if (!open_mount(files_of(&plan->trees.items[i]), MOUNT_ATTR_RDONLY, &mounts->fds[i], err))
            return false;
    return !disk || open_mount(disk, 0, &mounts->disk, err);
}

bool explain_copy_failure(const struct tree *tree, struct error *err)
{
    return fail(err,
                "the sandbox's user cannot be made the owner of %s, and copying it failed: %s%s",
                tree->path, strerror(err->number), err->number == EDQUOT ? "; raise --disk" : "");
}

static int new_tmpfs(void)
{
    SCOPED_FD system = fsopen("tmpfs", FSOPEN_CLOEXEC);
    return system < 0 || fsconfig(system, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0
               ? -1
               : fsmount(system, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
}

static bool copy_tree(const struct plan *plan, size_t index, int *copies, struct error *err)
{
    const struct tree *tree = &plan->trees.items[index];
    struct tree_copy copy = {.budget = plan->limits.disk, .as_layer = true, .owner = NOBODY};
    if (*copies < 0 && (*copies = new_tmpfs()) < 0)
        return fail_errno(err, "cannot create a tmpfs");
    return tree_copy_as(&copy, files_of(tree), *copies, tree_name(index), err) ||
           explain_copy_failure(tree, err);
}

/* Some file systems cannot be mapped: NFS, 9p, and on most kernels the overlayfs of a container.
 * There a tree is copied, unless it is only to be read and anyone may read it. */
bool trees_map(const struct plan *plan, pid_t init, struct tree_mounts *mounts, struct error *err)
{
    for (size_t i = 0; i < plan->trees.count; i++) {
        const struct stat *status = &plan->trees.items[i].status;
        SCOPED_FD owner = identity_namespace_for(init, status->st_uid, status->st_gid);
        struct mount_attr mapping = {.attr_set = MOUNT_ATTR_IDMAP, .userns_fd = (uint64_t)owner};
        bool usable = set_attributes(mounts->fds[i], mapping) ||
                      (i > plan->layer_count && (status->st_mode & S_IROTH));
        if (!usable && !copy_tree(plan, i, &mounts->copies, err))
            return false;
    }
    return mounts->copies < 0 ||
           set_attributes(mounts->copies, (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY}) ||
           fail_errno(err, "cannot make a copy read-only");
}

void trees_close(const struct plan *plan, struct tree_mounts *mounts)
{
    for (size_t i = 0; i < plan->trees.count; i++)
        close_fd(&mounts->fds[i]);
    close_fd(&mounts->disk);
    close_fd(&mounts->copies);
}
