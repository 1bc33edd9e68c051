#include "front/cache/cache.h"

#include "common/files.h"
#include "common/path.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *user_directory(const char *variable, const char *below_home)
{
    const char *chosen = getenv(variable), *home = getenv("HOME");
    if (chosen && chosen[0] == '/')
        return chosen;
    const struct passwd *user = home && home[0] == '/' ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return path_join(home && home[0] == '/' ? home : "/", below_home);
}

bool make_private_directory(const char *path, const char *variable, struct error *err)
{
    struct stat status;
    if (!make_directories(path, 0700, err))
        return fail_context(err, "set %s to a directory that you can write", variable);
    return (stat(path, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 022)) ||
           fail(err, "others can write to %s; set %s to your own", path, variable);
}

bool cache_directory(const char *kind, const char **path, struct error *err)
{
    const char *top = path_join(user_directory("XDG_CACHE_HOME", ".cache"), "testcell");
    if (!make_private_directory(top, "XDG_CACHE_HOME", err) ||
        !make_directories(path_join(top, kind), 0700, err))
        return false;
    *path = resolved_path(path_join(top, kind));
    return *path || fail_errno(err, "cannot use the cache %s", top);
}
