/* The verb `apply`: applies a patch to the current directory. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/git/filters.h"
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

/* git's diff shows files as they are stored, which attributes can make unlike the working tree. */
struct converter {
    struct git git;
    struct map stored; /* the files that were put into that form */
    bool failed;
    struct error failure;
};

static bool refuse_filtered(const char *path, struct error *err)
{
    return fail(err,
                "%s goes through a git filter, and testcell runs none; make that part of the patch "
                "with 'diff -u', from the files as they are checked out",
                path);
}

static bool overwrite(const char *path, const char *bytes, size_t length, struct error *err)
{
    SCOPED_FD fd = open_beneath(AT_FDCWD, path, O_WRONLY | O_TRUNC | O_NONBLOCK, 0);
    return (fd >= 0 && write_all(fd, bytes, length)) || fail_errno(err, "cannot convert %s", path);
}

static bool convert_by_git(const struct git *git, const char *path, bool storing, struct error *err)
{
    struct buffer object, content;
    const char *named = text_format("--path=%s", path);
    return git_run(git,
                   GIT_ARGUMENTS("hash-object", "-w", storing ? named : "--no-filters", "--", path),
                   NULL, &object, err) &&
           git_run(git,
                   storing ? GIT_ARGUMENTS("cat-file", "blob", text_trim(object.data))
                           : GIT_ARGUMENTS("cat-file", "--filters", named, text_trim(object.data)),
                   NULL, &content, err) &&
           overwrite(path, content.data, content.length, err);
}

static bool to_stored_form(void *context, const char *path)
{
    struct converter *converter = context;
    struct error *err = &converter->failure;
    enum conversion *conversion = NULL;
    const char *pointer = map_get(&converter->stored, path) ? NULL : lfs_pointer_for(path);
    if (!pointer ||
        !conversions_of(&converter->git, &(struct strings){&path, 1}, &conversion, err) ||
        *conversion == CONVERSION_NONE || (*conversion == CONVERSION_LFS && lfs_pointer_in(path)))
        return false;
    map_put(&converter->stored, path, path);
    converter->failed =
        !(*conversion == CONVERSION_FOREIGN ? refuse_filtered(path, err)
          : *conversion == CONVERSION_LFS   ? overwrite(path, pointer, strlen(pointer), err)
                                            : convert_by_git(&converter->git, path, true, err));
    return !converter->failed;
}

/* `paths` are all that the patch has touched. */
static bool to_working_form(struct converter *converter, const struct strings *paths,
                            struct error *err)
{
    struct strings files = {0};
    struct map seen = {0};
    strings_each(path, paths) {
        SCOPED_FD fd = open_beneath(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
        if (fd >= 0 && !is_directory(path) && !map_get(&seen, path) &&
            (map_get(&converter->stored, path) || lfs_pointer_in(path)))
            strings_add(&files, path);
        map_put(&seen, path, path);
    }
    enum conversion *conversions = NULL;
    if (!conversions_of(&converter->git, &files, &conversions, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        if ((conversions[i] == CONVERSION_FOREIGN && !refuse_filtered(path, err)) ||
            (conversions[i] == CONVERSION_LFS && !lfs_fill(path, err)) ||
            (conversions[i] == CONVERSION_BUILT_IN &&
             !convert_by_git(&converter->git, path, false, err)))
            return false;
    }
    return true;
}

/* Fails for our own faults, and sets `invalid` for the patch's. */
static bool apply_rounds(struct patch *patch, struct converter *converter, const char **invalid,
                         struct error *err)
{
    SCOPED_GIT git = {0};
    struct strings touched = {0};
    if (!git_open_plain(&git, patch->sha256, false, err))
        return false;
    while (patch->done < patch->sections.count && !*invalid) {
        struct buffer round = {0};
        struct captured result;
        if (!patch_next_round(patch, read_target, &round, err)) {
            *invalid = text_format("%s", err->message);
            return converter->failed ? fail(err, "%s", converter->failure.message)
                                     : err->number == 0;
        }
        strings_extend(&touched, &patch->touched);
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
    strings_each(path, &patch->stored)
        map_put(&converter->stored, path, path);
    return *invalid || to_working_form(converter, &touched, err);
}

static bool apply_converting(struct patch *patch, const char **invalid, struct error *err)
{
    SCOPED_GIT git = {0};
    if (!git_open_plain(&git, patch->sha256, true, err))
        return false;
    struct converter *converter = arena_new(struct converter, 1);
    converter->git = git;
    patch->to_stored_form = to_stored_form;
    patch->context = converter;
    return apply_rounds(patch, converter, invalid, err);
}

bool verb_apply(const struct apply_request *request, struct apply_reply *reply, struct error *err)
{
    struct buffer bytes;
    if (!file_read(request->patch, LARGEST_PATCH, &bytes, err))
        return false;
    struct patch patch;
    const char *invalid = NULL;
    if (!patch_parse(buffer_text(&bytes), bytes.length, &patch, err))
        invalid = text_format("%s", err->message);
    else if (!apply_converting(&patch, &invalid, err))
        return false;
    *reply = invalid ? (struct apply_reply){.invalid = invalid, .path = patch.fault}
                     : (struct apply_reply){.repairs = patch.repairs};
    return true;
}
