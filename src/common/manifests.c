#include "common/manifests.h"

#include "common/path.h"
#include "common/text.h"

#include <string.h>

bool is_manifest(const char *path)
{
    const char *name = path_base(path), *folder = path_base(path_parent(path));
    return text_is(name, "package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc",
                   "pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.cjs", "yarn.lock", ".yarnrc",
                   ".yarnrc.yml", "pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml",
                   "poetry.lock", "Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "go.work",
                   "go.work.sum") ||
           (text_ends(name, ".txt") &&
            (strstr(name, "requirements") || text_equal(folder, "requirements"))) ||
           (text_equal(folder, ".cargo") && text_is(name, "config", "config.toml"));
}
