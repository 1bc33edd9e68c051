/* The verb `checkout`: turns the working tree into a commit, or into the index. Ignored files stay.
 */
#include "common/files.h"
#include "common/path.h"
#include "inspect/git/filters.h"
#include "inspect/verbs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool choose_commit(const struct git *git, const struct checkout_request *request,
                          const char **commit, bool *unborn, struct error *err)
{
    const char *head = "HEAD";
    if (request->against)
        return (!request->commit || git_commit_of(git, request->commit, &head, err)) &&
               git_merge_base(git, head, request->against, commit, err);
    /* The empty tree is what an earlier answer gave, before the first commit. */
    if (request->commit)
        return git_commit_of(git, request->commit, commit, err) ||
               (git_empty_tree(git, commit, err) &&
                (*unborn = text_equal(*commit, request->commit)));
    if (git_answer(git, GIT_ARGUMENTS("rev-parse", "-q", "--verify", "HEAD")))
        return git_commit_of(git, "HEAD", commit, err);
    /* Before the first commit, the base is the empty tree. */
    *unborn = true;
    return git_empty_tree(git, commit, err);
}

/* Both sides would get the submodule as it is checked out, and the change would go unjudged. */
static bool refuse_moved_submodules(const struct git *git, const char *commit, bool staged,
                                    struct error *err)
{
    struct buffer output = {0};
    if (file_exists(".gitmodules") &&
        !git_run(git,
                 GIT_ARGUMENTS("diff-index", "-z", "--ignore-submodules=dirty",
                               staged ? "--cached" : "--raw", commit, "--"),
                 NULL, &output, err))
        return false;
    struct strings records = git_records(&output);
    for (size_t i = 0; i + 1 < records.count; i += 2)
        if (text_starts(records.items[i], ":160000 ") || strstr(records.items[i], " 160000 "))
            return fail(err,
                        "the submodule %s is not at the base's commit, and testcell cannot judge "
                        "that; commit the move by itself, or run 'git submodule update'",
                        records.items[i + 1]);
    return true;
}

/* Not `git clean`, which would take the user's empty directories too. */
static bool remove_untracked(const struct git *git, struct error *err)
{
    struct buffer output;
    if (!git_run(git, GIT_ARGUMENTS("ls-files", "-z", "--others", "--exclude-standard"), NULL,
                 &output, err))
        return false;
    struct strings paths = git_records(&output);
    strings_each(path, &paths) {
        if (text_ends(path, "/")) /* another repository */
            continue;
        if (unlink(path) < 0 && errno != ENOENT)
            return fail_errno(err, "cannot set %s aside", path);
        for (const char *above = path_parent(path); rmdir(above) == 0;)
            above = path_parent(above);
    }
    return true;
}

static bool check_out_index(const struct git *git, struct error *err)
{
    struct buffer unmerged, promised;
    if (!git_run(git, GIT_ARGUMENTS("ls-files", "--unmerged"), NULL, &unmerged, err))
        return false;
    if (unmerged.length)
        return fail(err, "the index has conflicts; resolve them and 'git add' the files");
    /* What `git add -N` promised is in the index, but would not be committed. */
    return git_run(git,
                   GIT_ARGUMENTS("diff-files", "-z", "--name-only", "--diff-filter=A",
                                 "--ita-invisible-in-index", "--ignore-submodules"),
                   NULL, &promised, err) &&
           git_run(git, GIT_ARGUMENTS("update-index", "--force-remove", "-z", "--stdin"), &promised,
                   NULL, err) &&
           remove_untracked(git, err) &&
           git_run(git, GIT_ARGUMENTS("checkout-index", "--all", "--force"), NULL, NULL, err);
}

/* The files that a checkout is about to write, and what stood there for those in Git LFS. */
struct rewrites {
    struct strings paths;
    struct map pointers;
};

/* With the executable bit, which must be the same too for a file to be kept. */
static const char *with_mode(const char *pointer, const char *path)
{
    return pointer ? text_format("%d %s", access(path, X_OK), pointer) : NULL;
}

/* `commit` is NULL for the index. `judged` says that the working tree is the patched one. */
static bool find_rewrites(const struct git *git, const char *commit, bool judged,
                          struct rewrites *rewrites, struct error *err)
{
    struct buffer output;
    enum conversion *conversions = NULL;
    if (!git_run(git,
                 GIT_ARGUMENTS(commit ? "diff-index" : "diff-files", "-z", "--name-only",
                               "--ignore-submodules", commit ? commit : "--no-renames", "--"),
                 NULL, &output, err))
        return false;
    *rewrites = (struct rewrites){.paths = git_records(&output)};
    if (!conversions_of(git, &rewrites->paths, &conversions, err))
        return false;
    for (size_t i = 0; i < rewrites->paths.count; i++) {
        const char *path = rewrites->paths.items[i];
        if (conversions[i] != CONVERSION_LFS)
            continue;
        if (judged && lfs_pointer_in(path))
            return fail(err, "%s has changed, and is only a Git LFS pointer; run 'git lfs pull'",
                        path);
        map_put(&rewrites->pointers, path, with_mode(lfs_pointer_for(path), path));
    }
    return true;
}

/* Our git has no filters, so it has written these files as they are stored. */
static bool unfilter(const struct git *git, const struct rewrites *rewrites, struct strings *kept,
                     struct error *err)
{
    enum conversion *conversions = NULL;
    if (!conversions_of(git, &rewrites->paths, &conversions, err))
        return false;
    for (size_t i = 0; i < rewrites->paths.count; i++) {
        const char *path = rewrites->paths.items[i], *before = map_get(&rewrites->pointers, path);
        if (conversions[i] == CONVERSION_FOREIGN && file_exists(path) &&
            !link_target(AT_FDCWD, path))
            return fail(err,
                        "%s goes through a git filter, and testcell runs none. If it has not "
                        "changed, run 'git status'; otherwise commit it by itself, or give gate "
                        "the change as a plain patch",
                        path);
        if (conversions[i] != CONVERSION_LFS)
            continue;
        if (before && text_equal(before, with_mode(lfs_pointer_in(path), path)))
            strings_add(kept, path);
        else if (!lfs_fill(path, err))
            return false;
    }
    return true;
}

bool verb_checkout(const struct checkout_request *request, struct checkout_reply *reply,
                   struct error *err)
{
    SCOPED_GIT git = {0};
    const char *commit = NULL;
    struct captured refreshed;
    struct rewrites rewrites;
    bool to_index = request->to_index, staged = request->staged;
    /* Without the refresh, git would write again each file that was only touched. */
    if (!git_open(&git, ".", &request->git, err) ||
        !choose_commit(&git, request, &commit, &reply->unborn, err) ||
        !git_try(&git,
                 GIT_ARGUMENTS("update-index", "-q", "--unmerged", "--ignore-submodules",
                               "--really-refresh"),
                 NULL, &refreshed, err) ||
        !find_rewrites(&git, to_index ? NULL : commit, request->judged, &rewrites, err))
        return false;
    reply->commit = commit;
    bool written = to_index ? check_out_index(&git, err)
                            : refuse_moved_submodules(&git, commit, staged, err) &&
                                  remove_untracked(&git, err) &&
                                  git_run(&git, GIT_ARGUMENTS("read-tree", "--reset", "-u", commit),
                                          NULL, NULL, err);
    return written && unfilter(&git, &rewrites, &reply->kept, err);
}
