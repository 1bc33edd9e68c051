/* Makes the git directory that git.h describes. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/git/git.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_SETTINGS                                                                               \
    GIT_STAT_SETTINGS                                                                              \
    "repositoryformatversion = 1\n"                                                                \
    "splitindex = false\nuntrackedcache = false\nsafecrlf = false\nquotepath = false\n"
/* They say how to read the repository. None names a program or a path. */
#define BORROWED_SETTINGS                                                                          \
    "^(extensions\\.(objectformat|refstorage)|branch\\..*\\.(remote|merge)|remote\\..*\\.fetch|"   \
    "core\\.(filemode|symlinks|ignorecase|autocrlf|eol|sparsecheckout|sparsecheckoutcone))$"

static const char *const shared_files[] = {
    "objects", "refs", "packed-refs", "reftable", "shallow", "info/exclude", NULL,
};

static bool put(const struct git *git, const char *name, const char *text, struct error *err)
{
    return file_write_beneath(git->directory, name, text, strlen(text), 0600, err);
}

static bool create(struct git *git, const char *work_tree, struct error *err)
{
    const char *temporary = getenv("TMPDIR"), *path = getenv("PATH");
    *git = (struct git){.work_tree = resolved_path(work_tree)};
    if (git->work_tree)
        git->directory = mkdtemp(text_format("%s/git-XXXXXX", temporary ? temporary : "/tmp"));
    if (!git->directory)
        return fail_errno(err, "cannot make a directory for git");
    strings_add_all(&git->env, text_format("PATH=%s", path ? path : "/usr/bin:/bin"),
                    text_format("HOME=%s", git->directory),
                    text_format("XDG_CONFIG_HOME=%s/user", git->directory),
                    text_format("GIT_DIR=%s", git->directory),
                    text_format("GIT_WORK_TREE=%s", git->work_tree), "GIT_CONFIG_NOSYSTEM=1",
                    "GIT_ATTR_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1",
                    "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C");
    return make_directories(path_join(git->directory, "info"), 0700, err);
}

void git_close(struct git *git)
{
    struct error ignored;
    if (git->directory)
        remove_tree(AT_FDCWD, git->directory, &ignored);
    git->directory = NULL;
}

static bool borrow(const struct git *git, const char *from, const char *name, struct error *err)
{
    const char *target = path_join(from, name);
    if (file_exists(target) && symlink(target, path_join(git->directory, name)) < 0)
        return fail_errno(err, "cannot link to %s", target);
    return true;
}

/* With its time, by which git knows the entries that were written too late to be trusted. */
static bool copy(const struct git *git, const char *path, const char *name, struct error *err)
{
    SCOPED_FD from = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (from < 0)
        return errno == ENOENT || fail_errno(err, "cannot read %s", path);
    SCOPED_FD to = open(path_join(git->directory, name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    if (to < 0 || fstat(from, &status) < 0 || !copy_fd(from, to) ||
        futimens(to, (struct timespec[]){status.st_atim, status.st_mtim}) < 0)
        return fail_errno(err, "cannot copy %s", path);
    return true;
}

bool git_open_plain(struct git *git, bool sha256, bool converting, struct error *err)
{
    if (!create(git, ".", err))
        return false;
    struct buffer attributes = {0};
    if (!git_directory_find(".", &git->original) ||
        !file_read_beneath(git->original.common, "info/attributes", MIB, &attributes, err))
        attributes = (struct buffer){0};
    buffer_format(&attributes, "\n* -text !eol%s\n",
                  converting ? "" : " -filter -ident !working-tree-encoding");
    return put(git, "HEAD", "ref: refs/heads/none\n", err) &&
           make_directories(path_join(git->directory, "objects"), 0700, err) &&
           make_directories(path_join(git->directory, "refs"), 0700, err) &&
           put(git, "info/attributes", attributes.data, err) &&
           put(git, "config",
               sha256 ? OWN_SETTINGS "[extensions]\nobjectformat = sha256\n" : OWN_SETTINGS, err);
}

bool git_ignore(const struct git *git, const struct git_settings *settings, struct error *err)
{
    return put(git, "user/git/ignore", strings_join(&settings->ignored, "\n"), err);
}

static bool borrow_files(const struct git *git, const char *own, const char *common,
                         struct error *err)
{
    for (const char *const *name = shared_files; *name; name++)
        if (!borrow(git, common, *name, err))
            return false;
    struct strings names;
    if (!directory_names(AT_FDCWD, own, &names, err))
        return false;
    strings_add_all(&names, "info/sparse-checkout");
    strings_each(name, &names)
        if ((text_ends(name, "HEAD") || text_starts(name, "sharedindex.") ||
             text_starts(name, "info/")) &&
            !copy(git, path_join(own, name), name, err))
            return false;
    return borrow(git, own, "logs", err);
}

/* A record is "section.key\nvalue" or "section.subsection.key\nvalue". */
static void add_setting(struct buffer *config, const char *record)
{
    const char *end = strchrnul(record, '\n'), *value = *end ? end + 1 : "true";
    const char *first = strchr(record, '.'), *last = memrchr(record, '.', (size_t)(end - record));
    if (!last || strpbrk(record, "\"\\") || strchr(value, '\n'))
        return;
    buffer_format(config, "[%.*s", (int)(first - record), record);
    if (first < last)
        buffer_format(config, " \"%.*s\"", (int)(last - first - 1), first + 1);
    buffer_format(config, "]\n%.*s = \"%s\"\n", (int)(end - last - 1), last + 1, value);
}

static bool write_config(const struct git *git, const char *own, const char *common,
                         struct error *err)
{
    struct buffer config = {0};
    buffer_add_text(&config, OWN_SETTINGS);
    const char *files[] = {path_join(common, "config"), path_join(own, "config.worktree")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct captured found = {0};
        if (file_exists(files[i]) &&
            !git_try(git,
                     GIT_ARGUMENTS("config", "--file", files[i], "--no-includes", "-z",
                                   "--get-regexp", (BORROWED_SETTINGS)),
                     NULL, &found, err))
            return false;
        struct strings records = git_records(&found.out);
        strings_each(record, &records)
            add_setting(&config, record);
    }
    return put(git, "config", config.data, err);
}

bool git_open(struct git *git, const char *work_tree, const struct git_settings *settings,
              struct error *err)
{
    if (!create(git, work_tree, err))
        return false;
    if (!git_directory_find(git->work_tree, &git->original))
        return fail(err, "%s is not the top of a git repository, or its git directory is missing",
                    git->work_tree);
    const char *own = git->original.own, *common = git->original.common;
    const char *index = settings->index;
    if (index && index[0] != '/')
        index = path_join(git->work_tree, index);
    if (index && !path_within(index, own) && !path_within(index, common))
        return fail(err, "GIT_INDEX_FILE names %s, outside the git directory; unset it", index);
    return write_config(git, own, common, err) && borrow_files(git, own, common, err) &&
           copy(git, index ? index : path_join(own, "index"), "index", err) &&
           git_ignore(git, settings, err);
}
