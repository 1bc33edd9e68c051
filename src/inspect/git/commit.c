/* The verb `commit`: writes to `out` a layer in which git finds the tree committed and clean, as it
 * would in CI. A tree that git cannot read gets an empty layer. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/git/git.h"
#include "inspect/verbs.h"

#include <string.h>
#include <sys/stat.h>

/* Of the untracked files that a scan finds, those past this are ignored and not committed. */
#define UNTRACKED_BUDGET (16 * MIB)
#define COST_OF_A_FILE (8 * KIB)
#define LARGEST_COPY GIB

struct view {
    struct git git;
    const char *out; /* the layer's .git */
    bool whole;      /* it replaces the repository's, and does not lie over it */
    struct strings indexed;
};

static bool put(const struct view *view, const char *name, const char *text, struct error *err)
{
    return file_write_beneath(view->out, name, text, strlen(text), 0644, err);
}

/* Writes out the file `name` of `directory`, if there is one, and then `more`. */
static bool extend(const struct view *view, const char *directory, const char *name,
                   const char *more, struct error *err)
{
    struct buffer content = {0};
    if (!file_read_beneath(directory, name, LARGEST_COPY, &content, err))
        content = (struct buffer){0};
    buffer_add_text(&content, more);
    return !content.length ||
           file_write_beneath(view->out, name, content.data, content.length, 0644, err);
}

static bool list(const struct git *git, const char *const *arguments, struct strings *records,
                 struct error *err)
{
    struct buffer output;
    if (!git_run(git, arguments, NULL, &output, err))
        return false;
    *records = git_records(&output);
    return true;
}

static bool scan(const struct view *view, struct commit_reply *reply, struct error *err)
{
    struct strings found;
    if (!list(&view->git,
              GIT_ARGUMENTS("ls-files", "-z", "--modified", "--others", "--exclude-standard"),
              &found, err))
        return false;
    struct map indexed = found.count ? map_of(view->indexed) : (struct map){0};
    size_t budget = UNTRACKED_BUDGET;
    strings_each(path, &found) {
        struct stat status = {0};
        lstat(path, &status);
        size_t cost = map_get(&indexed, path) ? 0 : COST_OF_A_FILE + (size_t)status.st_size;
        bool taken = cost <= budget && !text_ends(path, "/"); /* that is another repository */
        budget -= taken ? cost : 0;
        strings_add(taken ? &reply->uncommitted : &reply->bulky, path);
    }
    return true;
}

static bool is_own_leaf(const char *path)
{
    for (const char *above = path_parent(path); !text_equal(above, "."); above = path_parent(above))
        if (file_exists(path_join(above, ".git")))
            return false;
    SCOPED_FD parent = open_parent_beneath(AT_FDCWD, path, false);
    struct stat status;
    return parent >= 0 && fstatat(parent, path_base(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
}

/* The entries of the index at or below the paths. */
static struct strings indexed_within(const struct view *view, const struct strings *paths)
{
    struct map named = map_of(*paths);
    struct strings within = {0};
    strings_each(entry, &view->indexed) {
        struct arena_mark mark = arena_mark();
        const char *above = entry;
        while (!text_is(above, ".", "/") && !map_get(&named, above))
            above = path_parent(above);
        bool found = map_get(&named, above);
        arena_rewind(mark);
        if (found)
            strings_add(&within, entry);
    }
    return within;
}

static bool update(const struct git *git, const char *how, const struct strings *paths,
                   struct error *err)
{
    struct buffer input = git_input(paths);
    return git_run(
        git,
        GIT_ARGUMENTS("update-index", "--force-write-index", "--replace", how, "-z", "--stdin"),
        &input, NULL, err);
}

/* The same git, which now writes its objects to the layer. */
static struct git writing(const struct view *view, bool sees_old_objects)
{
    struct git git = view->git;
    git.env = (struct strings){0};
    strings_extend(&git.env, &view->git.env);
    strings_add(&git.env, text_format("GIT_OBJECT_DIRECTORY=%s/objects", view->out));
    if (sees_old_objects)
        strings_add(&git.env,
                    text_format("GIT_ALTERNATE_OBJECT_DIRECTORIES=%s/objects", git.directory));
    return git;
}

static bool stage(const struct view *view, const struct strings *paths, struct error *err)
{
    struct strings within = indexed_within(view, paths), gone = {0}, present = {0};
    strings_each(path, &within)
        if (!is_own_leaf(path) && !file_exists(path_join(path, ".git")))
            strings_add(&gone, path);
    strings_each(path, paths)
        if (is_own_leaf(path))
            strings_add(&present, path);
    /* git touches a pack that has an object already, and the overlay would then copy all of it. So
     * files are added out of sight of the old objects, once an index that needs those is whole. */
    struct git blind = writing(view, false);
    bool partial = view->whole || file_exists(path_join(blind.directory, "info/sparse-checkout"));
    return ((!gone.count && !partial) || update(&view->git, "--force-remove", &gone, err)) &&
           (!present.count || update(&blind, "--add", &present, err));
}

/* fast-import writes only the trees that change, and touches no pack. */
static bool commit_on(const struct view *view, const char *parent, const struct strings *changes,
                      const char **commit, struct error *err)
{
    struct buffer stream = {0}, additions = {0}, output;
    buffer_add_text(&stream, "commit NEW_HEAD\nmark :1\ncommitter user <user@localhost> now\n"
                             "data 6\nChange\n");
    if (parent)
        buffer_format(&stream, "from %s\n", parent);
    strings_each(line, changes) { /* :MODE MODE OBJECT OBJECT STATUS<tab>QUOTED-PATH */
        const char *tab = strchr(line, '\t');
        struct strings fields = text_split(text_copy(line, strcspn(line, "\t")), ' ');
        if (tab && fields.count == 5 && text_equal(fields.items[4], "D"))
            buffer_format(&stream, "D %s\n", tab + 1);
        else if (tab && fields.count == 5)
            buffer_format(&additions, "M %s %s %s\n", fields.items[1], fields.items[3], tab + 1);
    }
    buffer_format(&stream, "%s\nget-mark :1\n", buffer_text(&additions));
    struct git git = writing(view, true);
    if (!git_run(&git,
                 GIT_ARGUMENTS("-c", "fastimport.unpackLimit=0", "fast-import", "--quiet",
                               "--date-format=now"),
                 &stream, &output, err))
        return false;
    *commit = text_trim(output.data);
    return true;
}

static bool changes_since(const struct view *view, const char *commit, struct strings *changes,
                          struct error *err)
{
    struct buffer output;
    struct git git = writing(view, true);
    if ((!commit && !git_empty_tree(&git, &commit, err)) ||
        !git_run(&git, GIT_ARGUMENTS("diff-index", "--cached", commit, "--"), NULL, &output, err))
        return false;
    *changes = output.length ? text_split(output.data, '\n') : (struct strings){0};
    return true;
}

/* A tree that is `base` or HEAD keeps that commit. Any other is a new one on HEAD, or with
 * `on_base` on that. */
static bool move_head(const struct view *view, const struct commit_request *request,
                      struct error *err)
{
    const char *head =
        git_answer(&view->git, GIT_ARGUMENTS("rev-parse", "-q", "--verify", "HEAD^{commit}"));
    const char *base = head ? request->base ?: head : NULL, *commit = base;
    const char *parent = request->on_base ? base : head;
    struct strings changes;
    if (!changes_since(view, base, &changes, err))
        return false;
    if (changes.count && !text_equal(base, parent) &&
        !changes_since(view, commit = parent, &changes, err))
        return false;
    if (changes.count && !commit_on(view, parent, &changes, &commit, err))
        return false;
    if (text_equal(commit, head) && !view->whole)
        return true;
    const char *branch = git_answer(&view->git, GIT_ARGUMENTS("symbolic-ref", "-q", "HEAD"));
    return (!branch || put(view, "HEAD", text_format("ref: %s\n", branch), err)) &&
           (!commit || put(view, branch ? branch : "HEAD", text_format("%s\n", commit), err));
}

/* A worktree's directories lie outside the workspace, where no layer reaches. */
static bool stand_alone(const struct view *view, struct error *err)
{
    const char *common = view->git.original.common;
    const char *refs =
        git_answer(&view->git, GIT_ARGUMENTS("for-each-ref", "--format=%(objectname) %(refname)"));
    return make_directories(path_join(view->out, "refs/heads"), 0755, err) &&
           (!refs || !*refs || put(view, "packed-refs", text_format("%s\n", refs), err)) &&
           extend(view, common, "shallow", "", err) &&
           extend(view, view->git.directory, "info/attributes", "", err) &&
           extend(view, view->git.directory, "info/sparse-checkout", "", err) &&
           (text_equal(common, path_join(view->git.work_tree, ".git")) ||
            put(view, "objects/info/alternates", text_format("%s/objects\n", common), err));
}

static bool write_settings(const struct view *view, const struct strings *ignored,
                           struct error *err)
{
    const char *common = view->git.original.common;
    const char *config = text_format(
        "\n" GIT_STAT_SETTINGS "%s%s", view->whole ? "bare = false\nworktree = ..\n" : "",
        file_exists(path_join(common, "reftable")) ? "[extensions]\nrefstorage = files\n" : "");
    return extend(view, common, "config", config, err) &&
           extend(view, common, "info/exclude", text_format("\n%s\n", strings_join(ignored, "\n")),
                  err) &&
           extend(view, view->git.directory, "index", "", err);
}

static bool write_view(struct view *view, const struct commit_request *request,
                       struct commit_reply *reply, struct error *err)
{
    struct strings paths = request->paths, passing = request->passing,
                   ignored = request->git.ignored;
    if (request->scan && !scan(view, reply, err))
        return false;
    strings_extend(&paths, &reply->uncommitted);
    strings_extend(&passing, &reply->bulky);
    strings_each(path, &passing)
        strings_add(&ignored, path_as_pattern(path));
    if (!make_directories(path_join(view->out, "objects/pack"), 0755, err) ||
        !stage(view, &paths, err))
        return false;
    strings_extend(&view->indexed, &paths);
    reply->committed = view->indexed;
    struct strings covered = indexed_within(view, &passing), committed = {0};
    strings_each(path, &covered)
        if (is_own_leaf(path))
            strings_add(&committed, path);
    return (!committed.count || update(&view->git, "--assume-unchanged", &committed, err)) &&
           move_head(view, request, err) && (!view->whole || stand_alone(view, err)) &&
           write_settings(view, &ignored, err);
}

bool verb_commit(const struct commit_request *request, struct commit_reply *reply,
                 struct error *err)
{
    SCOPED_GIT git = {0};
    struct view view = {.out = path_join(request->out, ".git")};
    if (!git_open(&git, ".", &request->git, err) ||
        !list(&git, GIT_ARGUMENTS("ls-files", "-z"), &view.indexed, err))
        return true;
    view.git = git;
    view.whole = !text_equal(git.original.common, path_join(git.work_tree, ".git")) ||
                 file_exists(path_join(git.original.common, "reftable"));
    return write_view(&view, request, reply, err) ||
           fail_context(err, "cannot commit the tree for the tests that ask git about it");
}
