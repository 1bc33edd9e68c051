#include "front/cache/cache.h"

#include "common/files.h"
#include "common/path.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *cache_home(void)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen && chosen[0] == '/')
        return chosen;
    const struct passwd *user = home && home[0] == '/' ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return home && home[0] == '/' ? path_join(home, ".cache") : NULL;
}

bool cache_directory(const char *kind, const char **path, struct error *err)
{
    const char *home = cache_home();
    if (!home)
        return fail(err, "there is no place for a cache; set XDG_CACHE_HOME");
    const char *top = path_join(home, "testcell");
    struct stat status;
    if (!make_directories(top, 0700, err))
        return fail_context(err, "set XDG_CACHE_HOME to a directory that you can write");
    if (stat(top, &status) < 0 || status.st_uid != geteuid() || (status.st_mode & 022))
        return fail(err, "others can write to the cache %s; set XDG_CACHE_HOME to your own", top);
    if (!make_directories(path_join(top, kind), 0700, err))
        return false;
    *path = resolved_path(path_join(top, kind));
    return *path || fail_errno(err, "cannot use the cache %s", top);
}
