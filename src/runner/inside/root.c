/* Carries out the plan's nodes: first as a skeleton, which becomes the read-only root, and then as
 * the mounts on it. */
#include "common/files.h"
#include "common/path.h"
#include "runner/inside/inside.h"

#include <errno.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INERT (MS_NOSUID | MS_NODEV | MS_NOEXEC)

static bool create_entry(int parent, const char *name, const struct node *node)
{
    if (node->kind == NODE_LINK)
        return symlinkat(node->source, parent, name) == 0;
    if (node->kind == NODE_TEXT) {
        SCOPED_FD fd = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        return fd >= 0 && write_all(fd, node->source, strlen(node->source));
    }
    return (node->is_file ? mknodat(parent, name, S_IFREG | 0644, 0)
                          : mkdirat(parent, name, 0755)) == 0;
}

static bool create_node(int root, const struct node *node, struct error *err)
{
    /* The quick way, for directories that are ours alone: no link can lie on the way to them. */
    if (text_is(path_parent(node->path), "/", "/dev", "/etc") &&
        create_entry(root, node->path + 1, node))
        return true;
    SCOPED_FD parent = open_parent_beneath(root, node->path + 1, true);
    return (parent >= 0 &&
            (create_entry(parent, path_base(node->path), node) || errno == EEXIST)) ||
           fail_errno(err, "cannot create %s in the sandbox", node->path);
}

/* The innermost mount that the node lies in, or NULL for the root. */
static const struct node *holder_of(const struct plan *plan, const struct node *node)
{
    for (const struct node *other = node; other-- > plan->nodes.items;)
        if (other->kind >= NODE_SYSTEM && path_within(node->path, other->path))
            return other;
    return NULL;
}

/* As where the host's /home is a link, and ours holds the home directory. */
static bool link_is_in_the_way(const struct plan *plan, const struct node *node)
{
    for (size_t i = 0; node->kind == NODE_LINK && i < plan->nodes.count; i++)
        if (plan->nodes.items[i].kind != NODE_LINK &&
            path_within(plan->nodes.items[i].path, node->path))
            return true;
    return false;
}

static bool bind_system(const char *source, const char *target)
{
    struct mount_attr attributes = {.attr_set =
                                        MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};
    return mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0 &&
           mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &attributes, sizeof attributes) == 0;
}

static bool bind_scratch(const char *name, const char *target)
{
    const char *source = path_join("scratch", name);
    return mkdir(source, 0700) == 0 &&
           chmod(source, text_is(name, "home", "collect") ? 0755 : 01777) == 0 &&
           mount(source, target, NULL, MS_BIND, NULL) == 0;
}

static bool mount_node(const struct inside *inside, const struct node *node, struct error *err)
{
    const char *target = text_format("root%s", node->path);
    bool mounted = true;
    switch (node->kind) {
    case NODE_DIRECTORY:
    case NODE_TEXT:
    case NODE_LINK:
        break;
    case NODE_SYSTEM:
        mounted = bind_system(node->source, target);
        break;
    case NODE_DEVICE:
        mounted = mount(node->source, target, NULL, MS_BIND, NULL) == 0;
        break;
    case NODE_SCRATCH:
        mounted = bind_scratch(node->source, target);
        break;
    case NODE_PROC:
        mounted = mount("proc", target, "proc", INERT, NULL) == 0;
        if (!mounted && errno == EPERM)
            return fail_errno(
                err, "cannot mount /proc (a container or service that masks parts of "
                     "its own prevents this; Docker needs --security-opt systempaths=unconfined)");
        break;
    case NODE_TERMINALS:
        mounted = mount("devpts", target, "devpts", MS_NOSUID | MS_NOEXEC,
                        "ptmxmode=666,mode=620,max=256") == 0;
        break;
    case NODE_CGROUP:
        /* Runtimes size their heaps and thread pools from it. */
        mounted =
            !inside->in_cgroup || mount("cgroup2", target, "cgroup2", INERT | MS_RDONLY, NULL) == 0;
        break;
    case NODE_SHOWN:
        return stage_mount_shown(inside, node->tree, target, err);
    case NODE_WORKSPACE:
        return stage_mount_workspace(inside, target, err);
    }
    return mounted || fail_errno(err, "cannot mount %s", node->path);
}

static bool mount_skeleton(const struct plan *plan, struct error *err)
{
    if (mkdir("skeleton", 0755) < 0 || mkdir("empty", 0755) < 0 || mkdir("root", 0755) < 0)
        return fail_errno(err, "cannot create the root");
    SCOPED_FD skeleton = open_root("skeleton");
    for (const struct node *node = plan->nodes.items; node < plan->nodes.items + plan->nodes.count;
         node++)
        if (!holder_of(plan, node) && !link_is_in_the_way(plan, node) &&
            !create_node(skeleton, node, err))
            return false;
    const char *options =
        text_format("userxattr,lowerdir=skeleton:%s", plan->base ? tree_name(plan->base) : "empty");
    return mount("overlay", "root", "overlay", MS_RDONLY | MS_NOSUID | MS_NODEV, options) == 0 ||
           fail_errno(err, "cannot mount the root's overlay (it takes Linux 5.12 or later)");
}

bool root_build(struct inside *inside, struct error *err)
{
    const struct plan *plan = inside->plan;
    if (!mount_skeleton(plan, err))
        return false;
    SCOPED_FD root = open_root("root");
    for (const struct node *node = plan->nodes.items; node < plan->nodes.items + plan->nodes.count;
         node++) {
        const struct node *holder = holder_of(plan, node);
        /* An operator's tree has the entry already, and its own masks. */
        if (holder && holder->kind >= NODE_SHOWN && node->kind <= NODE_DEVICE)
            continue;
        if ((holder && holder->kind == NODE_SCRATCH && !create_node(root, node, err)) ||
            !mount_node(inside, node, err))
            return false;
    }
    return true;
}

/* With both arguments the same, the old root ends up on top of the new, where it can be detached.
 */
bool root_enter(struct inside *inside, struct error *err)
{
    (void)inside;
    return (chdir("root") == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
            umount2(".", MNT_DETACH) == 0) ||
           fail_errno(err, "cannot switch to the new root");
}
