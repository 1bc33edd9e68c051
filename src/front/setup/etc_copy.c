/* Tells the files of /etc that packages shipped from those that someone wrote or edited. */
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "common/secrets.h"
#include "front/setup/etc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PACKAGE_SUMS "/var/lib/dpkg/info/*.md5sums"
#define LARGEST_FILE (4 * MIB)
#define SUM_LENGTH 32
#define OPEN_TO_ALL (S_IROTH | S_IXOTH)

/* Paths are relative to the host's root, and to the tree. */
struct copy {
    int host, tree;
    const cJSON *policy;
    struct strings files, links, *searched;
};

/* An empty file is any package's, and its name may be anyone's. */
static bool copy_file(struct copy *copy, const char *path, struct error *err)
{
    SCOPED_FD from = open_beneath(copy->host, path, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (from < 0 || fstat(from, &status) < 0 || !S_ISREG(status.st_mode) ||
        !(status.st_mode & S_IROTH) || !status.st_size || status.st_size > (off_t)LARGEST_FILE)
        return true;
    SCOPED_FD to = open_beneath(copy->tree, path, O_WRONLY | O_CREAT, 0600);
    strings_add(&copy->files, path);
    return (to >= 0 && copy_fd(from, to) && fchmod(to, status.st_mode & 0755) == 0) ||
           fail_errno(err, "cannot copy /%s", path);
}

/* All below a directory that is `allowed` may be shown too, which saves asking for each file. */
static bool copy_directory(struct copy *copy, const char *path, bool allowed, struct error *err)
{
    struct strings names;
    struct error ignored;
    strings_add(copy->searched, path_join("/", path));
    /* The runner mounts these two whole. */
    if (text_is(path, "etc/alternatives", "etc/ssl/certs") ||
        !directory_names(copy->host, path, &names, &ignored))
        return true;
    if (mkdirat(copy->tree, path, 0755) < 0 || fchmodat(copy->tree, path, 0755, 0) < 0)
        return fail_errno(err, "cannot copy /%s", path);
    strings_each(name, &names) {
        const char *entry = path_join(path, name), *whole = path_join("/", entry);
        struct stat status;
        if (lstat(whole, &status) < 0 || credential_file(entry))
            continue;
        bool may_show =
            allowed || S_ISLNK(status.st_mode) || mount_allowed(whole, copy->policy, &ignored);
        if (S_ISLNK(status.st_mode))
            strings_add(&copy->links, entry);
        if (S_ISREG(status.st_mode) && may_show && !copy_file(copy, entry, err))
            return false;
        if (S_ISDIR(status.st_mode) && (status.st_mode & OPEN_TO_ALL) == OPEN_TO_ALL &&
            !copy_directory(copy, entry, may_show, err))
            return false;
    }
    return true;
}

/* dpkg records MD5, which libsodium lacks. The copies are summed, since the originals may change.
 * Each line is the sum, two spaces and the path. */
static bool sum_files(const char *tree, const struct strings *files, struct strings *lines,
                      struct error *err)
{
    struct buffer names = {0};
    strings_each(file, files)
        buffer_add(&names, file, strlen(file) + 1);
    struct spawn spawn = {.directory = tree, .env = &(struct strings){0}};
    strings_add_all(&spawn.argv, "/usr/bin/xargs", "-0r", "/usr/bin/md5sum", "--zero", "--");
    struct captured sums;
    if (!process_capture(spawn, &names, 64 * MIB, &sums, err))
        return false;
    for (size_t at = 0; at < sums.out.length; at += strlen(sums.out.data + at) + 1)
        strings_add(lines, sums.out.data + at);
    return (sums.status == 0 && lines->count == files->count) ||
           fail(err, "md5sum failed: %s", text_trim(buffer_text(&sums.errors)));
}

/* A package's list has "SUM  PATH". The status has " PATH SUM" for each configuration file. */
static void mark_recorded(const char *record, const struct map *shipped)
{
    FILE *file = fopen(record, "re");
    char *line = NULL;
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0) {
        char *sum = text_starts(line, " /") ? strchrnul(line + 1, ' ') : line;
        sum += *sum == ' ';
        sum[strcspn(sum, " \n")] = '\0';
        bool *is_shipped = strlen(sum) == SUM_LENGTH ? map_get(shipped, sum) : NULL;
        if (is_shipped)
            *is_shipped = true;
    }
    free(line);
    if (file)
        fclose(file);
}

/* By content, whatever the path: an installer often copies its template from /usr. */
static bool remove_unshipped(const struct copy *copy, const char *tree, struct error *err)
{
    struct strings lines = {0}, records = glob_paths(PACKAGE_SUMS, 0);
    struct map shipped = {0};
    if (!sum_files(tree, &copy->files, &lines, err))
        return false;
    strings_each(line, &lines)
        map_put(&shipped, text_copy(line, SUM_LENGTH), arena_new(bool, 1));
    strings_add(&records, PACKAGE_STATUS);
    strings_each(record, &records)
        mark_recorded(record, &shipped);
    strings_each(line, &lines)
        if (!*(bool *)map_get(&shipped, text_copy(line, SUM_LENGTH)) &&
            unlinkat(copy->tree, line + SUM_LENGTH + 2, 0) < 0)
            return fail_errno(err, "cannot remove the copy of /%s", line + SUM_LENGTH + 2);
    return true;
}

static bool copy_links(const struct copy *copy, struct error *err)
{
    strings_each(link, &copy->links) {
        const char *target = resolved_path(path_join("/", link));
        if (target &&
            (path_within(target, "/usr") || faccessat(copy->tree, target + 1, F_OK, 0) == 0) &&
            symlinkat(target, copy->tree, link) < 0)
            return fail_errno(err, "cannot copy /%s", link);
    }
    return true;
}

bool etc_copy_shipped(const char *tree, const cJSON *policy, struct strings *searched,
                      struct error *err)
{
    SCOPED_FD host = open_root("/");
    SCOPED_FD top = open_root(tree);
    struct copy copy = {host, top, policy, .searched = searched};
    if (!copy_directory(&copy, "etc", false, err) || !remove_unshipped(&copy, tree, err) ||
        !copy_links(&copy, err))
        return false;
    /* Deepest first. Only an empty one goes, and its name may be the operator's. */
    for (size_t i = searched->count; i-- > 1;)
        unlinkat(top, searched->items[i] + 1, AT_REMOVEDIR);
    return true;
}
