/* The verb `apply`: applies the file `patch` to the current directory. The reply has `repairs`, and
 * for a patch that cannot be used, `invalid` and perhaps `path`. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/git/git.h"
#include "inspect/patch/patch.h"
#include "inspect/verbs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_PATCH (64 * MIB)
#define LARGEST_TEXT_FILE (64 * MIB)

static bool read_target(const char *path, bool with_content, struct target *target,
                        struct error *err)
{
    *target = (struct target){0};
    SCOPED_FD parent = open_parent_beneath(AT_FDCWD, path, false);
    struct stat status;
    if (parent < 0 || fstatat(parent, path_base(path), &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        S_ISDIR(status.st_mode))
        return true;
    target->exists = true;
    target->is_link = S_ISLNK(status.st_mode);
    const char *link = link_target(parent, path_base(path));
    if (link)
        buffer_add_text(&target->content, link);
    return link || !with_content ||
           file_read_beneath(".", path, LARGEST_TEXT_FILE, &target->content, err);
}

/* git reports a directory that it cannot write as a missing file, which would blame the patch. */
static bool unlock_directories(const struct strings *paths, struct error *err)
{
    strings_each(path, paths) {
        const char *above = path_parent(path);
        struct stat status = {0};
        while ((lstat(above, &status) < 0 || !S_ISDIR(status.st_mode)) && !text_equal(above, "."))
            above = path_parent(above);
        if (access(above, W_OK | X_OK) < 0 && chmod(above, (status.st_mode & 0777) | S_IRWXU) < 0)
            return fail_errno(err,
                              "cannot write in the directory of %s, even in the sandbox; use a "
                              "copy of the repository that you own",
                              path);
    }
    return true;
}

/* The workspace's or the host's trouble, which is no evidence against the patch. */
static bool is_environmental(const char *complaint)
{
    static const int causes[] = {EACCES, EPERM, ENOSPC, EDQUOT, EROFS, EOVERFLOW, EIO, ENOMEM};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strstr(complaint, text_format(": %s", strerror(causes[i]))))
            return true;
    return strstr(complaint, "unable to write file") && strstr(complaint, strerror(ENOENT));
}

static const char *without_label(const char *complaint)
{
    const char *first = text_split(complaint, '\n').items[0];
    return text_starts(first, "error: ") || text_starts(first, "fatal: ") ? first + 7 : first;
}

/* Fails for our own faults, and sets `invalid` for the patch's. */
static bool apply_rounds(struct patch *patch, const char **invalid, struct error *err)
{
    SCOPED_GIT git = {0};
    if (!git_open_plain(&git, patch->sha256, err))
        return false;
    while (patch->done < patch->sections.count && !*invalid) {
        struct buffer round = {0};
        struct captured result;
        if (!patch_next_round(patch, read_target, &round, err)) {
            *invalid = text_format("%s", err->message);
            return err->number == 0;
        }
        if (round.length == 0)
            continue;
        if (!unlock_directories(&patch->touched, err) ||
            !git_try(&git, GIT_ARGUMENTS("apply", "--whitespace=nowarn", "-"), &round, &result,
                     err))
            return false;
        /* git only warns of a file that it could not remove. */
        if (result.status > 128 || is_environmental(result.errors.data))
            return fail(err, "git could not write the patched files in the sandbox: %s",
                        result.errors.length ? without_label(result.errors.data) : "it was killed");
        if (result.status != 0)
            *invalid = text_format("git cannot apply the patch: %s",
                                   text_shorten(without_label(result.errors.data), 400));
    }
    return true;
}

bool verb_apply(const cJSON *request, cJSON *reply, struct error *err)
{
    struct buffer bytes;
    if (!file_read(json_text(request, "patch", ""), LARGEST_PATCH, &bytes, err))
        return false;
    struct patch patch;
    const char *invalid = NULL;
    if (!patch_parse(buffer_text(&bytes), bytes.length, &patch, err))
        invalid = text_format("%s", err->message);
    else if (!apply_rounds(&patch, &invalid, err))
        return false;
    json_set_text(reply, "invalid", invalid);
    json_set_text(reply, "path", invalid ? patch.fault : NULL);
    if (!invalid)
        json_set_strings(reply, "repairs", &patch.repairs);
    return true;
}
