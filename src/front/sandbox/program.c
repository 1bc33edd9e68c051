/* Our other programs are found from where this one lies, so a build or an install can be moved. */
#include "common/files.h"
#include "common/path.h"
#include "front/sandbox/sandbox.h"

#include <unistd.h>

bool program_path(const char *name, const char **path, struct error *err)
{
    const char *self = link_target(AT_FDCWD, "/proc/self/exe");
    if (!self)
        return fail_errno(err, "cannot find %s, because /proc/self/exe cannot be read", name);
    const char *bin = path_parent(self), *prefix = path_parent(bin);
    const char *places[] = {bin, path_join(prefix, "libexec/testcell"),
                            path_join(prefix, "lib/testcell")};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        *path = resolved_path(path_join(places[i], name));
        if (*path && access(*path, X_OK) == 0)
            return true;
    }
    return fail(err, "%s is in neither %s nor %s; build or install testcell again", name, places[0],
                places[1]);
}
