#include "common/policy.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "common/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HOST_POLICY "/etc/testcell/policy.json"
#define PROFILES "policy/profiles"

static void merge(cJSON *policy, const cJSON *later)
{
    json_each(member, later) {
        cJSON *earlier = json_get(policy, member->string);
        if (cJSON_IsObject(earlier) && cJSON_IsObject(member)) {
            merge(earlier, member);
        } else if (cJSON_IsArray(earlier) && cJSON_IsArray(member)) {
            json_each(item, member)
                json_push(earlier, json_copy(item));
        } else {
            json_set(policy, member->string, json_copy(member));
        }
    }
}

/* Profiles are not validated here, where every run would pay for it; a test does that. */
static bool merge_profile(cJSON *policy, const char *name)
{
    const struct embedded_file *file = embedded_find(text_format(PROFILES "/%s.json", name));
    if (file)
        merge(policy, cJSON_ParseWithLength(file->content, file->length));
    return file != NULL;
}

static bool merge_file(cJSON *policy, const char *path, struct error *err)
{
    const char *directory = resolved_path(path_parent(path));
    if (directory && path[0] != '/')
        path = path_join(directory, path_base(path));
    struct buffer content;
    cJSON *settings = NULL;
    if (!file_read(path, LARGEST_SETTINGS, &content, err) ||
        !settings_parse(&content, path, POLICY_SCHEMA, &settings, err))
        return false;
    merge(policy, settings);
    return true;
}

static const char *user_policy(void)
{
    const char *chosen = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (chosen && chosen[0] == '/')
        return path_join(chosen, "testcell/policy.json");
    return home && home[0] == '/' ? path_join(home, ".config/testcell/policy.json") : NULL;
}

static bool refuse_profile(const char *name, struct error *err)
{
    struct strings names = {0};
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *base = path_below(file->path, PROFILES);
        if (base)
            strings_add(&names, text_copy(base, strcspn(base, ".")));
    }
    return fail(err, "there is no policy '%s'; choose from %s, or give a file as ./%s", name,
                strings_join(&names, ", "), name);
}

bool policy_load(const char *chosen, cJSON **policy, struct error *err)
{
    *policy = cJSON_CreateObject();
    merge_profile(*policy, "default");
    /* The host's file binds even where we cannot tell whether it exists. A home directory that we
     * cannot enter is another user's, left in the environment by su. */
    struct stat status;
    if ((lstat(HOST_POLICY, &status) == 0 || errno != ENOENT) &&
        !merge_file(*policy, HOST_POLICY, err))
        return false;
    const char *user = user_policy();
    if (user && lstat(user, &status) == 0 && !merge_file(*policy, user, err))
        return false;
    if (!chosen || text_equal(chosen, "default"))
        return true;
    /* A bare word is never a file: the current directory is often the untrusted repository. */
    if (strchr(chosen, '/') || text_ends(chosen, ".json"))
        return merge_file(*policy, chosen, err);
    return merge_profile(*policy, chosen) || refuse_profile(chosen, err);
}
