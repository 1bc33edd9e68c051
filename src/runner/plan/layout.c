/* What the sandbox's file system holds besides the operator's trees. */
#include "common/files.h"
#include "common/path.h"
#include "runner/plan/plan.h"

#include <string.h>

#define TEXT_OF(number) #number
#define ID_TEXT(number) TEXT_OF(number)
#define USER_ID ID_TEXT(INNER_ID)

static const struct {
    enum node_kind kind;
    const char *path, *source;
} fixed_nodes[] = {
    {NODE_PROC, "/proc", NULL},
    {NODE_CGROUP, "/sys/fs/cgroup", NULL},
    {NODE_DIRECTORY, "/run", NULL},
    {NODE_SCRATCH, "/tmp", "tmp"},
    {NODE_SCRATCH, "/var/tmp", "var"},
    {NODE_SCRATCH, "/dev/shm", "shm"},
    {NODE_SCRATCH, INNER_HOME, "home"},
    {NODE_DEVICE, "/dev/null", NULL},
    {NODE_DEVICE, "/dev/zero", NULL},
    {NODE_DEVICE, "/dev/full", NULL},
    {NODE_DEVICE, "/dev/random", NULL},
    {NODE_DEVICE, "/dev/urandom", NULL},
    {NODE_DEVICE, "/dev/tty", NULL},
    {NODE_TERMINALS, "/dev/pts", NULL},
    {NODE_LINK, "/dev/ptmx", "pts/ptmx"},
    {NODE_LINK, "/dev/fd", "/proc/self/fd"},
    {NODE_LINK, "/dev/stdin", "/proc/self/fd/0"},
    {NODE_LINK, "/dev/stdout", "/proc/self/fd/1"},
    {NODE_LINK, "/dev/stderr", "/proc/self/fd/2"},
    {NODE_LINK, "/etc/mtab", "/proc/self/mounts"},
    {NODE_TEXT, "/etc/passwd",
     "root:x:0:0:root:/root:/bin/sh\n"
     "user:x:" USER_ID ":" USER_ID ":user:" INNER_HOME ":/bin/sh\n"
     "nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n"},
    {NODE_TEXT, "/etc/group", "root:x:0:\nuser:x:" USER_ID ":\nnogroup:x:65534:\n"},
    {NODE_TEXT, "/etc/hostname", INNER_HOST_NAME "\n"},
    {NODE_TEXT, "/etc/hosts", "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n"},
    /* Unreachable, unless a driver attaches a network that answers there. */
    {NODE_TEXT, "/etc/resolv.conf", "nameserver 169.254.1.1\n"},
    {NODE_TEXT, "/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
};

/* The host's userland, the public tables that its tools generate in /etc, and its choice of
 * ciphers. */
static const char host_paths[] =
    "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc/alternatives /etc/ld.so.cache /etc/localtime "
    "/etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates/extracted /etc/pki/ca-trust "
    "/etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/crypto-policies /etc/ssl/openssl.cnf";
#define JAVA_CIPHERS "/etc/java*/security/java.security"

/* Without --etc. This list is closed: the front end's rule serves all other programs. */
static const char host_settings[] =
    "/etc/os-release /etc/protocols /etc/services /etc/mime.types /etc/fonts /etc/java* "
    "/etc/maven/m2.conf /etc/maven/logging";

/* Where a system-wide npm keeps its registry's token. */
static const char *const host_credentials[] = {"/usr/etc/npmrc", "/usr/local/etc/npmrc"};

/* A longer path never holds a shorter one. Among equals, the fixed nodes go underneath. */
void layout_add(struct plan *plan, struct node node)
{
    list_push(&plan->nodes, node);
    size_t length = strlen(node.path);
    for (struct node *at = &plan->nodes.items[plan->nodes.count - 1]; at > plan->nodes.items;
         at--) {
        size_t before = strlen(at[-1].path);
        if (before < length || (before == length && at[-1].kind <= node.kind))
            break;
        at[0] = at[-1];
        at[-1] = node;
    }
}

static void add_host_path(struct plan *plan, const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return;
    const char *source = S_ISLNK(status.st_mode) ? resolved_path(path) : path;
    if (!source || (source != path && stat(source, &status) < 0))
        return;
    bool as_link = source != path && path_within(source, "/usr");
    layout_add(plan, (struct node){.kind = as_link ? NODE_LINK : NODE_SYSTEM,
                                   .path = path,
                                   .source = source,
                                   .is_file = !S_ISDIR(status.st_mode)});
}

static void add_host_userland(struct plan *plan)
{
    struct strings patterns = text_words(
        text_format("%s %s", host_paths, plan->base ? JAVA_CIPHERS : host_settings), " ");
    strings_each(pattern, &patterns) {
        struct strings found = glob_paths(pattern, GLOB_NOMAGIC);
        strings_each(path, &found)
            add_host_path(plan, path);
    }
    for (size_t i = 0; i < COUNT_OF(host_credentials); i++) {
        const char *path = resolved_path(host_credentials[i]);
        if (path && path_within(path, "/usr"))
            layout_add(plan, (struct node){NODE_DEVICE, path, "/dev/null", true, 0});
    }
}

void layout_system(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(fixed_nodes); i++) {
        const char *path = fixed_nodes[i].path, *source = fixed_nodes[i].source;
        enum node_kind kind = fixed_nodes[i].kind;
        layout_add(plan, (struct node){kind, path, source ? source : path, kind == NODE_DEVICE, 0});
    }
    add_host_path(plan, "/sys/devices/system/cpu");
    add_host_path(plan, "/sys/devices/system/node");
    if (!plan->own_userland)
        add_host_userland(plan);
}

void layout_links_to(struct plan *plan, const char *path)
{
    const char *reached = resolved_path(path[0] == '/' ? "/" : ".");
    struct strings names = text_split(path, '/');
    for (size_t i = 0; reached && i < names.count; i++) {
        const char *step = path_normalise(path_join(reached, names.items[i]));
        const char *target = link_target(AT_FDCWD, step);
        reached = target ? resolved_path(step) : step;
        if (!target || !reached)
            continue;
        layout_add(plan, (struct node){.kind = NODE_LINK, .path = step, .source = reached});
        layout_links_to(plan, target[0] == '/' ? target : path_join(path_parent(step), target));
    }
}
