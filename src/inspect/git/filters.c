#include "inspect/git/filters.h"

#include "common/files.h"
#include "common/git_directory.h"

#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define POINTER_START "version https://git-lfs.github.com/spec/v1\n"
#define OID_LABEL "\noid sha256:"
#define OID_LENGTH ((size_t)2 * crypto_hash_sha256_BYTES)
#define LARGEST_POINTER KIB

/* It only strips a notebook on the way in, and a checkout gives what is stored. */
#define ONE_WAY_FILTER "nbstripout"

static bool has_value(const char *state)
{
    return !text_is(state, "unspecified", "unset", "set");
}

bool conversions_of(const struct git *git, const struct strings *paths,
                    enum conversion **conversions, struct error *err)
{
    enum { FILTER = 2, IDENT = 5, ENCODING = 8, FIELDS = 9 }; /* of three triples for each path */
    struct buffer input = git_input(paths), output = {0};
    *conversions = arena_new(enum conversion, paths->count);
    if (paths->count && !git_run(git,
                                 GIT_ARGUMENTS("check-attr", "-z", "--stdin", "filter", "ident",
                                               "working-tree-encoding"),
                                 &input, &output, err))
        return false;
    struct strings records = git_records(&output);
    if (records.count != paths->count * FIELDS)
        return fail(err, "git check-attr did not answer for every file");
    for (size_t i = 0; i < paths->count; i++) {
        const char **fields = records.items + i * FIELDS;
        if (has_value(fields[FILTER]) && !text_equal(fields[FILTER], ONE_WAY_FILTER))
            (*conversions)[i] =
                text_equal(fields[FILTER], "lfs") ? CONVERSION_LFS : CONVERSION_FOREIGN;
        else if (text_equal(fields[IDENT], "set") || has_value(fields[ENCODING]))
            (*conversions)[i] = CONVERSION_BUILT_IN;
    }
    return true;
}

const char *lfs_pointer_in(const char *path)
{
    struct buffer content;
    struct error too_large;
    return file_read_beneath(".", path, LARGEST_POINTER, &content, &too_large) &&
                   text_starts(buffer_text(&content), POINTER_START)
               ? text_substitute(content.data, "\r\n", "\n")
               : NULL;
}

const char *lfs_pointer_for(const char *path)
{
    SCOPED_FD fd = open_beneath(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    crypto_hash_sha256_state state;
    unsigned char chunk[64 * KIB], sum[crypto_hash_sha256_BYTES];
    char oid[OID_LENGTH + 1];
    ssize_t got = 0;
    crypto_hash_sha256_init(&state);
    while ((got = read(fd, chunk, sizeof chunk)) > 0)
        crypto_hash_sha256_update(&state, chunk, (size_t)got);
    crypto_hash_sha256_final(&state, sum);
    return got < 0 ? NULL
                   : text_format(POINTER_START "oid sha256:%s\nsize %jd\n",
                                 sodium_bin2hex(oid, sizeof oid, sum, sizeof sum),
                                 (intmax_t)status.st_size);
}

/* NULL if the store lacks it. */
static const char *object_of(const char *pointer)
{
    const char *label = strstr(pointer, OID_LABEL), *oid = label ? label + strlen(OID_LABEL) : "";
    struct git_directory found;
    if (strspn(oid, "0123456789abcdef") != OID_LENGTH || !git_directory_find(".", &found))
        return NULL;
    return resolved_path(text_format("%s/lfs/objects/%.2s/%.2s/%.*s", found.common, oid, oid + 2,
                                     (int)OID_LENGTH, oid));
}

bool lfs_fill(const char *path, struct error *err)
{
    const char *pointer = lfs_pointer_in(path), *stored = pointer ? object_of(pointer) : NULL;
    if (!stored)
        return !pointer ||
               fail(err,
                    "%s is kept in Git LFS, and .git/lfs/objects lacks the version that is to be "
                    "tested; run 'git lfs fetch --all', and do not use --via",
                    path);
    SCOPED_FD object = open(stored, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    SCOPED_FD file = object < 0 ? -1 : open_beneath(AT_FDCWD, path, O_WRONLY | O_TRUNC, 0);
    if (file < 0 || !copy_fd(object, file))
        return fail_errno(err, "cannot copy %s from Git LFS's store", path);
    return text_equal(lfs_pointer_for(path), pointer) ||
           fail(err, "Git LFS's copy of %s is damaged; remove %s, and run 'git lfs fetch --all'",
                path, stored);
}
