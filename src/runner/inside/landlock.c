/* A second wall. It repeats what the mounts already say, and so holds if one of them, or a stray
 * descriptor, leads somewhere else. */
#include "common/files.h"
#include "runner/inside/inside.h"

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the headers of the oldest distribution that we build on. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_RESOLVE_UNIX (1ULL << 16)
#define SCOPE_SOCKETS_AND_SIGNALS 3

#define ACCESS_READ                                                                                \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_WRITE_EXISTING (LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)

/* The first version forbids every rename between directories. */
enum { VERSION_REFER = 2, VERSION_TRUNCATE = 3, VERSION_SCOPE = 6, VERSION_RESOLVE_UNIX = 9 };

struct ruleset {
    uint64_t files, network, scope;
};

int landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version >= VERSION_REFER ? (int)version : 0;
}

static bool allow(int ruleset, const char *path, uint64_t access)
{
    SCOPED_FD fd = open(path, O_PATH | O_CLOEXEC);
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = fd};
    return fd >= 0 &&
           syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

bool landlock_apply(const struct plan *plan, struct error *err)
{
    int version = landlock_version();
    if (!version)
        return true;
    struct ruleset handled = {
        .files = ACCESS_REFER | (ACCESS_REFER - 1) |
                 (version >= VERSION_TRUNCATE ? ACCESS_TRUNCATE : 0) |
                 (version >= VERSION_RESOLVE_UNIX ? ACCESS_RESOLVE_UNIX : 0),
        .scope = version >= VERSION_SCOPE ? SCOPE_SOCKETS_AND_SIGNALS : 0,
    };
    SCOPED_FD ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool allowed = ruleset >= 0 && allow(ruleset, "/", ACCESS_READ) &&
                   allow(ruleset, "/dev", handled.files & ACCESS_WRITE_EXISTING) &&
                   allow(ruleset, "/proc", handled.files & ACCESS_WRITE_EXISTING);
    for (size_t i = 0; allowed && i < plan->nodes.count; i++) {
        const struct node *node = &plan->nodes.items[i];
        if (node->kind == NODE_SCRATCH || node->kind == NODE_WORKSPACE)
            allowed = allow(ruleset, node->path, handled.files);
    }
    return (allowed && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) ||
           fail_errno(err, "cannot apply the Landlock rules");
}
