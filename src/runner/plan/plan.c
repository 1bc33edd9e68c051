#include "runner/plan/plan.h"

#include "common/files.h"
#include "common/path.h"
#include "common/policy.h"
#include "common/secrets.h"
#include "common/units.h"

#include <limits.h>
#include <unistd.h>

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define KVM_DEVICE "/dev/kvm"
#define URL_LIMIT (64 * KIB)

static const struct {
    const char *key;
    size_t offset;
    bool (*parse)(const char *, uint64_t *, struct error *);
} limit_keys[] = {
    {"cpus", offsetof(struct limits, cpus), parse_count},
    {"memory", offsetof(struct limits, memory), parse_size},
    {"pids", offsetof(struct limits, pids), parse_count},
    {"file_size", offsetof(struct limits, file_size), parse_size},
    {"disk", offsetof(struct limits, disk), parse_size},
    {"max_output", offsetof(struct limits, max_output), parse_size},
    {"timeout", offsetof(struct limits, timeout_ms), parse_duration},
};

static bool settle_limits(const cJSON *policy, struct limits *limits, struct error *err)
{
    const cJSON *defaults = json_get(policy, "limits");
    for (size_t i = 0; i < COUNT_OF(limit_keys); i++) {
        const char *key = limit_keys[i].key;
        uint64_t *limit = (uint64_t *)((char *)limits + limit_keys[i].offset);
        const char *text = json_text(defaults, key, json_print(json_get(defaults, key)));
        if (!*limit && !limit_keys[i].parse(text, limit, err))
            return fail_context(err, "the policy's limits.%s", key);
    }
    return true;
}

/* The policy's list, then the command line's. */
static struct strings with_policy(const cJSON *policy, const char *key, const struct strings *given)
{
    struct strings all = json_strings(policy, key);
    strings_extend(&all, given);
    return all;
}

static bool settle_environment(const struct options *options, const cJSON *policy,
                               struct strings *env, struct error *err)
{
    struct strings requested = {0}, added = with_policy(policy, "env", &options->run.env);
    strings_add_all(&requested, "PATH=" SYSTEM_PATH, "HOME=" INNER_HOME, "TMPDIR=/tmp");
    strings_extend(&requested, &added);
    if (!environment_build(&requested, env, err))
        return false;
    struct strings path = {0};
    strings_extend(&path, &options->driver.path);
    strings_add(&path, environment_get(env, "PATH"));
    environment_set(env, "PATH", strings_join(&path, ":"));
    if (!options->driver.database_url_fd)
        return true;
    struct buffer url = {.limit = URL_LIMIT};
    SCOPED_FD fd = (int)options->driver.database_url_fd;
    if (!buffer_read(&url, fd, "--database-url-fd", err))
        return false;
    environment_set(env, "DATABASE_URL", text_trim(buffer_text(&url)));
    return true;
}

static bool find_tree(const char *option, const char *path, const cJSON *policy, struct tree *tree,
                      struct error *err)
{
    *tree = (struct tree){.path = resolved_path(path)};
    if (!tree->path || stat(tree->path, &tree->status) < 0)
        return fail_errno(err, "%s %s", option, path);
    if (!S_ISDIR(tree->status.st_mode) && !text_equal(option, "--ro"))
        return fail(err, "%s %s: not a directory", option, path);
    return mount_allowed(tree->path, policy, err) || fail_context(err, "%s", option);
}

/* The two may differ by now, so what either would hide is hidden. */
static bool use_copy(const struct driver_options *driver, const cJSON *policy, struct tree *tree,
                     struct error *err)
{
    struct tree copy;
    if (!find_tree("--from-copy", driver->workspace_copy, policy, &copy, err))
        return false;
    copy.masks = tree->masks;
    if (!masks_find(&copy, &driver->hide, &driver->show, err))
        return false;
    *tree = (struct tree){tree->path, copy.path, copy.status, copy.masks};
    return true;
}

static bool add_workspace(const struct options *options, const cJSON *policy, struct plan *plan,
                          struct error *err)
{
    const char *given = options->run.workspace ? options->run.workspace : ".";
    struct tree tree;
    if (!find_tree("--workspace", given, policy, &tree, err) ||
        !masks_find(&tree, &options->driver.hide, &options->driver.show, err) ||
        (options->driver.workspace_copy && !use_copy(&options->driver, policy, &tree, err)))
        return false;
    list_push(&plan->trees, tree);
    layout_add(plan, (struct node){.kind = NODE_WORKSPACE, .path = tree.path});
    layout_links_to(plan, given);
    const char *alias = options->run.alias;
    if (alias && (alias[0] != '/' || !path_is_plain(alias + 1)))
        return fail(err, "--alias %s: name an absolute path, such as /testbed", alias);
    if (alias)
        layout_add(plan, (struct node){.kind = NODE_LINK, .path = alias, .source = tree.path});

    const char *start = options->driver.directory ? options->driver.directory : ".";
    plan->directory = path_normalise(start[0] == '/' ? start : path_join(tree.path, start));
    return path_within(plan->directory, tree.path) ||
           fail(err, "--chdir %s: not in the workspace", start);
}

static bool add_layer(const char *path, const cJSON *policy, struct plan *plan, struct error *err)
{
    struct tree layer;
    if (!find_tree("--layer", path, policy, &layer, err))
        return false;
    for (size_t i = 0; i < plan->trees.count; i++) {
        const char *other = plan->trees.items[i].path;
        if (path_within(layer.path, other) || path_within(other, layer.path))
            return fail(err,
                        "--layer %s overlaps %s; keep each layer outside the workspace and "
                        "the other layers",
                        path, other);
    }
    list_push(&plan->trees, layer);
    plan->layer_count++;
    return true;
}

static bool already_shown(const struct plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const struct node *node = &plan->nodes.items[i];
        if ((node->kind == NODE_SHOWN || node->kind == NODE_SYSTEM) && text_equal(node->path, path))
            return true;
    }
    return path_within(path, plan->trees.items[0].path);
}

static bool add_shown(const char *path, const cJSON *policy, struct plan *plan, struct error *err)
{
    struct tree tree;
    struct strings none = {0};
    if (!find_tree("--ro", path, policy, &tree, err))
        return false;
    layout_links_to(plan, path);
    if (already_shown(plan, tree.path))
        return true;
    if (!masks_find(&tree, &none, &none, err))
        return false;
    layout_add(plan, (struct node){.kind = NODE_SHOWN,
                                   .path = tree.path,
                                   .is_file = !S_ISDIR(tree.status.st_mode),
                                   .tree = plan->trees.count});
    list_push(&plan->trees, tree);
    return true;
}

static bool add_userland(const struct options *options, const cJSON *policy, struct plan *plan,
                         struct error *err)
{
    const char *rootfs =
        options->run.rootfs ? options->run.rootfs : json_text(policy, "rootfs", "/");
    plan->own_userland = !text_equal(rootfs, "/");
    const char *base = plan->own_userland ? rootfs : options->driver.etc;
    if (base) {
        struct tree tree;
        if (!find_tree(plan->own_userland ? "--rootfs" : "--etc", base, policy, &tree, err))
            return false;
        plan->base = plan->trees.count;
        list_push(&plan->trees, tree);
    }
    layout_system(plan);
    if (!options->driver.kvm)
        return true;
    struct stat status;
    if (stat(KVM_DEVICE, &status) < 0)
        return fail_errno(err, "--kvm: " KVM_DEVICE);
    plan->device_group = status.st_gid;
    layout_add(plan, (struct node){NODE_DEVICE, KVM_DEVICE, KVM_DEVICE, true, 0});
    return true;
}

/* A directory that receives files must start empty, or ours would mix with the operator's. */
static bool prepare_destination(const char *option, const char *path, const char **resolved,
                                struct error *err)
{
    struct strings names;
    if (!path)
        return true;
    if (!make_directories(path, 0777, err) || !directory_names(AT_FDCWD, path, &names, err))
        return fail_context(err, "%s", option);
    if (names.count)
        return fail(err, "%s %s: not empty; name a new or empty directory", option, path);
    *resolved = resolved_path(path);
    return (*resolved && access(path, W_OK) == 0) || fail_errno(err, "%s %s", option, path);
}

static bool add_destinations(const struct options *options, struct plan *plan, struct error *err)
{
    const char *collect = options->driver.collect;
    if (!prepare_destination("--collect", collect, &plan->collect, err) ||
        !prepare_destination("--keep-changes", options->run.keep_changes, &plan->keep_changes, err))
        return false;
    if (!plan->collect)
        return true;
    if (path_within(plan->collect, plan->trees.items[0].path))
        return fail(err, "--collect %s: name a directory outside the workspace", collect);
    layout_add(plan,
               (struct node){.kind = NODE_SCRATCH, .path = plan->collect, .source = "collect"});
    layout_links_to(plan, collect);
    return true;
}

static bool settle_listener(const struct driver_options *driver, struct plan *plan,
                            struct error *err)
{
    if (!driver->listen_port != !driver->listen_fd)
        return fail(err, "--listen and --listen-fd go together");
    if (driver->listen_port > UINT16_MAX || driver->listen_fd > INT_MAX)
        return fail(err, "--listen needs a port up to 65535, and --listen-fd a descriptor");
    plan->listen_port = (unsigned)driver->listen_port;
    plan->listen_fd = driver->listen_fd ? (int)driver->listen_fd : -1;
    return plan->listen_fd < 0 || fcntl(plan->listen_fd, F_SETFD, FD_CLOEXEC) == 0 ||
           fail_errno(err, "--listen-fd %d", plan->listen_fd);
}

bool plan_build(const struct options *options, const struct strings *command, struct plan *plan,
                struct error *err)
{
    *plan =
        (struct plan){.argv = *command, .limits = options->run.limits, .tty = options->driver.tty};
    cJSON *policy = NULL;
    if (!command->count)
        return fail(err, "no command to run; write it after --, as in: testcell-run -- make test");
    if (!settle_listener(&options->driver, plan, err) ||
        !policy_load(options->run.policy, &policy, err) ||
        !settle_limits(policy, &plan->limits, err) ||
        !settle_environment(options, policy, &plan->env, err) ||
        !add_workspace(options, policy, plan, err))
        return false;
    plan->require_cgroup = json_true(policy, "require_cgroup");
    strings_each(layer, &options->run.layers)
        if (!add_layer(layer, policy, plan, err))
            return false;
    if (!add_userland(options, policy, plan, err))
        return false;
    struct strings shown = with_policy(policy, "ro", &options->run.ro);
    strings_each(path, &shown)
        if (!add_shown(path, policy, plan, err))
            return false;
    return add_destinations(options, plan, err);
}
