#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PASSWD_LIMIT (4 * MIB)
#define PASSWD_HOME_FIELD 5
#define FIRST_PERSON_UID 1000

static const char *const system_places[] = {
    "/proc",
    "/sys",
    "/dev/pts",
    "/etc/shadow",
    "/etc/gshadow",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/kubernetes",
    "/run/secrets",
    "/run/credentials",
    "/run/docker",
    "/run/containerd",
    "/run/podman",
    "/run/dbus",
    "/var/lib/docker",
    "/var/lib/kubelet",
    NULL,
};

/* These are refused in any directory, and where the caller's own are symlinks, so are the targets.
 */
static const char *const home_places[] = {
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".oci",
    ".password-store",
    ".config/gcloud",
    ".config/gh",
    ".config/containers",
    ".local/share/keyrings",
    NULL,
};

/* Variables that move such a place elsewhere. */
static const char *const place_variables[] = {
    "GNUPGHOME",
    "KUBECONFIG",
    "DOCKER_CONFIG",
    "CLOUDSDK_CONFIG",
    "AZURE_CONFIG_DIR",
    "AWS_SHARED_CREDENTIALS_FILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    NULL,
};

struct forbidden {
    struct strings homes;  /* what is below one may be shown */
    struct strings places; /* nothing of one may be */
};

static void add_existing(struct strings *list, const char *path)
{
    const char *resolved = path && path[0] == '/' && file_exists(path) ? resolved_path(path) : NULL;
    if (resolved)
        strings_add_unique(list, resolved);
}

/* From the file, because getpwuid would load the name service modules at every start. */
static void add_account_homes(struct strings *homes)
{
    struct buffer passwd;
    struct error ignored;
    if (!file_read("/etc/passwd", PASSWD_LIMIT, &passwd, &ignored))
        return;
    uid_t caller = getuid();
    struct strings lines = text_split(buffer_text(&passwd), '\n');
    strings_each(line, &lines) {
        struct strings fields = text_split(line, ':');
        if (fields.count <= PASSWD_HOME_FIELD)
            continue;
        unsigned long uid = strtoul(fields.items[2], NULL, 10);
        if (uid == 0 || uid == caller || uid >= FIRST_PERSON_UID)
            add_existing(homes, fields.items[PASSWD_HOME_FIELD]);
    }
}

static struct forbidden find_forbidden(void)
{
    struct forbidden found = {0};
    const char *home = getenv("HOME");
    add_existing(&found.homes, home);
    add_account_homes(&found.homes);
    for (const char *const *place = system_places; *place; place++)
        strings_add(&found.places, *place);
    for (const char *const *place = home_places; home && *place; place++)
        add_existing(&found.places, path_join(home, *place));
    for (const char *const *variable = place_variables; *variable; variable++)
        add_existing(&found.places, getenv(*variable));
    return found;
}

static const char *overlapping(const char *path, const struct strings *places)
{
    strings_each(place, places)
        if (path_within(path, place) || path_within(place, path))
            return place;
    return NULL;
}

static const char *reason_against(const char *path, const cJSON *policy)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return "it is a socket, pipe or device";
    if (credential_file(path) && !is_directory(path))
        return "it is a credential file";
    for (const char *const *place = home_places; *place; place++)
        if (strstr(text_format("%s/", path), text_format("/%s/", *place)))
            return text_format("%s holds credentials", *place);

    struct forbidden forbidden = find_forbidden();
    strings_each(home, &forbidden.homes)
        if (path_within(home, path))
            return text_format("it holds the whole home directory %s", home);
    if (text_equal(path, "/home") || text_equal(path_parent(path), "/home"))
        return "it holds a whole home directory";
    const char *place = overlapping(path, &forbidden.places);
    if (place)
        return text_format("%s is on the never-mount list", place);

    struct strings listed = json_strings(policy, "never_mount"), added = {0};
    strings_each(entry, &listed) {
        const char *home = getenv("HOME");
        add_existing(&added, text_starts(entry, "~/") && home ? path_join(home, entry + 2) : entry);
    }
    place = overlapping(path, &added);
    return place ? text_format("%s is on the policy's never_mount list", place) : NULL;
}

bool mount_allowed(const char *resolved_path, const cJSON *policy, struct error *err)
{
    const char *reason = reason_against(resolved_path, policy);
    return !reason ||
           fail(err, "%s is never shown in a sandbox: %s; name only the directory that is needed",
                resolved_path, reason);
}
