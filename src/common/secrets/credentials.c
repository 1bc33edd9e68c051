#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static const char *const credential_names[] = {
    ".env",
    ".env.*",
    ".envrc",
    ".dev.vars",
    ".secrets",
    ".netrc",
    "_netrc",
    ".git-credentials",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".dockercfg",
    ".s3cfg",
    ".boto",
    ".vault-token",
    ".terraformrc",
    ".sentryclirc",
    "credentials.toml",
    "credentials.json",
    "credentials.tfrc.json",
    "gha-creds-*.json",
    "application_default_credentials.json",
    "*.tfstate",
    "*.tfstate.backup",
    "kubeconfig",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ecdsa_sk",
    "id_ed25519",
    "id_ed25519_sk",
};

/* Names that mean nothing without their directory. */
static const char *const credential_paths[] = {
    ".aws/credentials",    ".cargo/credentials", ".cargo/credentials.toml",
    ".docker/config.json", ".gem/credentials",   ".kube/config",
    ".m2/settings.xml",    "config/master.key",  "etc/npmrc",
};

/* Each start of a sandbox asks this of every name at the workspace's top, so few get to fnmatch. */
static bool has_credential_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(credential_names); i++) {
        const char *pattern = credential_names[i];
        if (*pattern == '*' ? text_ends(name, pattern + 1)
                            : *pattern == *name && fnmatch(pattern, name, 0) == 0)
            return !text_is(path_extension(name), ".example", ".sample", ".template", ".dist",
                            ".defaults", ".schema", ".tpl");
    }
    return false;
}

bool credential_file(const char *relative_path)
{
    if (has_credential_name(path_base(relative_path)))
        return true;
    size_t length = strlen(relative_path);
    for (size_t i = 0; i < COUNT_OF(credential_paths); i++) {
        size_t own = strlen(credential_paths[i]);
        if (text_ends(relative_path, credential_paths[i]) &&
            (length == own || relative_path[length - own - 1] == '/'))
            return true;
    }
    return false;
}

/* A directory called .env is a virtualenv. */
static void add_unless_directory(int directory_fd, const char *path, struct strings *found)
{
    struct stat status;
    if (fstatat(directory_fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISDIR(status.st_mode))
        strings_add(found, path);
}

struct strings credentials_in(int directory_fd)
{
    struct strings names, found = {0};
    struct error ignored;
    bool listed = directory_names_unsorted(directory_fd, ".", &names, &ignored);
    for (size_t i = 0; !listed && i < COUNT_OF(credential_names); i++)
        strings_add(&names, credential_names[i]);
    strings_each(name, &names)
        if (has_credential_name(name))
            add_unless_directory(directory_fd, name, &found);
    const char *directory = link_target(AT_FDCWD, text_format("/proc/self/fd/%d", directory_fd));
    for (size_t i = 0; i < COUNT_OF(credential_paths); i++) {
        const char *path = credential_paths[i];
        add_unless_directory(directory_fd, path, &found);
        if (directory && text_equal(path_base(directory), path_parent(path)) &&
            !has_credential_name(path_base(path)))
            add_unless_directory(directory_fd, path_base(path), &found);
    }
    strings_sort(&found);
    return found;
}
