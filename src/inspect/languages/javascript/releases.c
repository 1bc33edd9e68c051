#include "inspect/languages/javascript/releases.h"

#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/project/index.h"

#include <fnmatch.h>
#include <string.h>

/* pnpm 11 takes only what concerns registries from .npmrc. */
#define NPMRC_SETTINGS                                                                             \
    "@(auto-install-peers|node-linker|*hoist*|*peer-dependen*|*workspace*|dedupe-*|"               \
    "resolution-mode|exclude-links-from-lockfile|virtual-store-dir*)*=*"
#define SHA256_LENGTH 64

/* The version in packageManager, or NULL. */
static const char *named_version(const cJSON *manifest, const char *manager)
{
    const char *named = json_text(manifest, "packageManager", "");
    if (!text_starts(named, text_format("%s@", manager)))
        return NULL;
    named += strlen(manager) + 1;
    return fnmatch("+([0-9]).+([0-9]).+([-.0-9a-z])?(+*)", named, FNM_EXTMATCH) == 0
               ? text_copy(named, strcspn(named, "+"))
               : NULL;
}

static struct release exactly(const char *package, const char *version)
{
    return (struct release){text_format("%s@%s", package, version),
                            text_substitute(version, ".", "\\.")};
}

/* Of the first line that starts with the key, at any depth; or NULL. */
static const char *value_of(const struct strings *lines, const char *key)
{
    strings_each(line, lines) {
        const char *start = line + strspn(line, " ");
        if (text_starts(start, key))
            return text_trim(text_substitute(start + strlen(key), "'", ""));
    }
    return NULL;
}

static bool has_line(const char *directory, const char *name, const char *pattern)
{
    struct strings lines = text_split(project_read(path_join(directory, name)) ?: "", '\n');
    strings_each(line, &lines)
        if (fnmatch(pattern, line, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* Releases from 9 on share a lockfile format, so where the settings lie has to tell. */
struct release pnpm_release(const char *directory, const struct strings *lock)
{
    const cJSON *manifest = project_read_json(path_join(directory, "package.json"));
    const char *named = named_version(manifest, "pnpm");
    const char *format = value_of(lock, "lockfileVersion:") ?: "";
    const char *sum = value_of(lock, "hash:") ?: value_of(lock, "packageExtensionsChecksum:")
                                              ?: value_of(lock, "pnpmfileChecksum:");
    if (named)
        return exactly("pnpm", named);
    if (*format == '5' || *format == '6')
        return *format == '5' ? (struct release){"pnpm@7", "7\\..*"}
                              : (struct release){"pnpm@8", "8\\..*"};
    /* Release 10 changed to SHA-256, and 11 added a second document. */
    if (sum && !text_starts(sum, "sha256-") && strlen(sum) != SHA256_LENGTH)
        return (struct release){"pnpm@9", "9\\..*"};
    if (value_of(lock, "---") || (value_of(lock, "patchedDependencies:") && !sum))
        return (struct release){"pnpm@11", "1[1-9]\\..*"};
    bool from_10 =
        sum || has_line(directory, "pnpm-workspace.yaml", "!(packages:*|catalog?(s):*|[!a-z]*|)");
    bool until_10 = json_get(manifest, "pnpm") || has_line(directory, ".npmrc", NPMRC_SETTINGS);
    return (struct release){
        from_10 ? "pnpm@10" : "pnpm@9",
        text_format("(%s10%s)\\..*", from_10 ? "" : "9|", until_10 ? "" : "|1[1-9]")};
}

/* A frozen install fails unless the release writes the very format that the lockfile has. */
static const struct {
    const char *formats, *range, *fits;
} yarn_formats[] = {
    {"4", "3.0", "3\\.0\\..*"},   {"5", "3.1", "3\\.1\\..*"},
    {"6", "3", "3\\.[2-9]\\..*"}, {"7 8", "4.0 - 4.13", "4\\.([0-9]|1[0-3])\\..*"},
    {"9", "4.14", "4\\.14\\..*"},
};

struct release yarn_release(const char *directory, const struct strings *lock)
{
    const char *named =
        named_version(project_read_json(path_join(directory, "package.json")), "yarn");
    bool has_format = value_of(lock, "__metadata:") != NULL;
    const char *format = has_format ? value_of(lock, "version:") : NULL;
    if (named)
        return exactly(text_starts(named, "1.") ? "yarn" : "@yarnpkg/cli-dist", named);
    if (!has_format && !file_exists(path_join(directory, ".yarnrc.yml")))
        return (struct release){"yarn@1", "1\\..*"};
    if (text_equal(format, "4") && !text_equal(value_of(lock, "cacheKey:"), "8"))
        return (struct release){"@yarnpkg/cli-dist@2", "2\\..*"};
    for (size_t i = 0; i < COUNT_OF(yarn_formats); i++)
        if (word_in(format, yarn_formats[i].formats))
            return (struct release){text_format("@yarnpkg/cli-dist@%s", yarn_formats[i].range),
                                    yarn_formats[i].fits};
    return (struct release){"@yarnpkg/cli-dist@4", "4\\.(1[5-9]|[2-9][0-9])\\..*"};
}
