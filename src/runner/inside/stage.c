/* The operator's trees, their masks and the scratch space, and the overlays made of them. */
#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"
#include "runner/inside/inside.h"
#include "runner/shared/tree_copy.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

/* Any directory would do: this mount is seen by us alone, and goes with the old root. */
#define STAGE "/tmp"
#define SPARE_INODES 64

static const char *mask_path(size_t tree)
{
    return text_format("m%zu", tree);
}

static bool attach(int tree_fd, const char *name, bool is_directory)
{
    return (is_directory ? mkdir(name, 0755) : mknod(name, S_IFREG | 0644, 0)) == 0 &&
           move_mount(tree_fd, "", AT_FDCWD, name, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

/* One tmpfs for all that the command can write, so that one quota covers it. The spare page lets a
 * command use exactly its quota without counting as full. */
static bool mount_scratch(struct inside *inside, struct error *err)
{
    uint64_t disk = inside->plan->limits.disk;
    const char *options =
        text_format("mode=755,size=%" PRIu64 ",nr_inodes=%" PRIu64, disk + (uint64_t)getpagesize(),
                    disk / BYTES_PER_INODE + SPARE_INODES);
    if (mkdir("scratch", 0755) < 0 ||
        mount("tmpfs", "scratch", "tmpfs", MS_NOSUID | MS_NODEV, options) < 0 ||
        (inside->scratch_fd = open_root("scratch")) < 0)
        return fail_errno(err, "cannot mount the scratch space");
    return true;
}

bool stage_create(struct inside *inside, struct error *err)
{
    const struct plan *plan = inside->plan;
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
        return fail_errno(err, "cannot make the mounts private");
    struct tree_mounts *mounts = &inside->mounts;
    if (!inside->from_root && !trees_open(plan, inside->disk_directory, mounts, err))
        return false;
    if (mount("tmpfs", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0 || chdir(STAGE) < 0 ||
        (mounts->disk >= 0 && !attach(mounts->disk, "disk", true)) ||
        (mounts->copies >= 0 && !attach(mounts->copies, "copies", true)))
        return fail_errno(err, "cannot mount a tmpfs");
    for (size_t i = 0; i < plan->trees.count; i++) {
        const struct tree *tree = &plan->trees.items[i];
        const char *name = tree_name(i), *copy = path_join("copies", name);
        if (file_exists(copy) ? symlink(copy, name) < 0
                              : !attach(mounts->fds[i], name, S_ISDIR(tree->status.st_mode)))
            return fail_errno(err, "cannot attach %s", tree->path);
    }
    return mount_scratch(inside, err);
}

/* A merged directory takes its mode and times from its top layer, which is ours. */
static bool make_like(const char *path, const char *original)
{
    struct stat status;
    return stat(original, &status) == 0 && mkdir(path, 0700) == 0 &&
           chmod(path, (status.st_mode & 07777) | S_IRWXU) == 0 &&
           utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) == 0;
}

static bool make_mask_directory(size_t tree, const char *path)
{
    const char *made = path_join(mask_path(tree), path);
    return is_directory(made) ||
           ((text_equal(path, ".") || make_mask_directory(tree, path_parent(path))) &&
            make_like(made, path_join(tree_name(tree), path)));
}

/* A layer of stand-ins, and of whiteouts for what is hidden. */
static bool write_masks(const struct plan *plan, size_t index, struct error *err)
{
    const struct tree *tree = &plan->trees.items[index];
    bool is_file = !S_ISDIR(tree->status.st_mode);
    if (!is_file && !make_mask_directory(index, "."))
        return fail_errno(err, "cannot read %s", tree->path);
    for (size_t i = 0; i < tree->masks.count; i++) {
        const struct mask *mask = &tree->masks.items[i];
        const char *path = path_join(mask_path(index), mask->path);
        if ((!is_file && !make_mask_directory(index, path_parent(mask->path))) ||
            (!mask->content && !make_whiteout(AT_FDCWD, path)))
            return fail_errno(err, "cannot hide %s", path_join(tree->path, mask->path));
        if (mask->content && !file_write(path, mask->content, strlen(mask->content), 0644, err))
            return false;
    }
    return true;
}

/* overlayfs cannot copy up what another user owns, and only root can map it, so anyone else gets a
 * copy. */
static bool writable_lower(const struct plan *plan, size_t index, const char **lower,
                           struct error *err)
{
    struct stat status;
    *lower = tree_name(index);
    if (stat(*lower, &status) == 0 && status.st_uid == 0 && status.st_gid == 0)
        return true;
    struct tree_copy copy = {
        .budget = plan->limits.disk, .as_layer = true, .skip_unreadable = true};
    *lower = text_format("c%zu", index);
    return tree_copy_as(&copy, tree_name(index), AT_FDCWD, *lower, err) ||
           explain_copy_failure(&plan->trees.items[index], err);
}

bool stage_mount_workspace(const struct inside *inside, const char *target, struct error *err)
{
    const struct plan *plan = inside->plan;
    struct strings lowers = {0};
    for (size_t i = plan->layer_count + 1; i-- > 0;) {
        const char *lower = NULL;
        if (i == 0 && plan->trees.items[0].masks.count) {
            if (!write_masks(plan, 0, err))
                return false;
            strings_add(&lowers, mask_path(0));
        }
        if (!writable_lower(plan, i, &lower, err))
            return false;
        strings_add(&lowers, lower);
    }
    const char *home = inside->disk_directory ? "disk" : "scratch";
    const char *upper = path_join(home, "upper"), *work = path_join(home, "work");
    const char *options = text_format("userxattr,volatile,lowerdir=%s,upperdir=%s,workdir=%s",
                                      strings_join(&lowers, ":"), upper, work);
    if (!make_like(upper, tree_name(0)) || mkdir(work, 0700) < 0 ||
        mount("overlay", target, "overlay", MS_NOSUID | MS_NODEV, options) < 0)
        return fail_errno(err, "cannot mount the workspace's overlay (the kernel's log says why)");
    return true;
}

/* A directory goes through an overlay, where the host's sockets and pipes are dead ends; a
 * read-only bind mount would leave them open. */
bool stage_mount_shown(const struct inside *inside, size_t index, const char *target,
                       struct error *err)
{
    const struct tree *tree = &inside->plan->trees.items[index];
    const char *original = tree_name(index), *mask = mask_path(index);
    unsigned long flags = MS_RDONLY | MS_NOSUID | MS_NODEV;
    if (!write_masks(inside->plan, index, err))
        return false;
    bool mounted = false;
    if (S_ISDIR(tree->status.st_mode))
        mounted = mount("overlay", target, "overlay", flags,
                        text_format("userxattr,lowerdir=%s:%s", mask, original)) == 0;
    else if (tree->masks.count)
        mounted = mount(mask, target, NULL, MS_BIND, NULL) == 0 &&
                  mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | flags, NULL) == 0;
    else
        mounted = mount(original, target, NULL, MS_BIND, NULL) == 0;
    return mounted || fail_errno(err, "cannot show %s", tree->path);
}
