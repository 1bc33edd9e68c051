/* The git directories that a worktree, a submodule or a borrowing clone keeps outside itself. */
#include "common/files.h"
#include "common/git_directory.h"
#include "common/path.h"
#include "front/toolchains/links.h"
#include "front/toolchains/trust.h"

#include <sys/stat.h>

#define DEEPEST_SUBMODULE 8
#define ALTERNATES "objects/info/alternates"

/* Not its hooks, its logs, FETCH_HEAD (which holds remote URLs) or other worktrees. The runner
 * takes the tokens out of the configuration. */
static const char history_parts[] = "{HEAD,commondir,gitdir,config,config.worktree,index,"
                                    "sharedindex.*,info,objects,refs,packed-refs,reftable,shallow,"
                                    "lfs/objects}";

static mode_t type_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static bool is_git_directory(const char *path)
{
    return type_of(path_join(path, "HEAD")) == S_IFREG;
}

static const char *named_from(const char *directory, const char *path)
{
    return path_normalise(path[0] == '/' ? path : path_join(directory, path));
}

/* A symlink in there could lead anywhere, so none is followed. */
static void show_history(struct exposure *links, const char *directory)
{
    struct strings parts = paths_matching(directory, history_parts);
    strings_each(part, &parts)
        if ((type_of(part) == S_IFREG || type_of(part) == S_IFDIR) &&
            type_of(path_parent(part)) == S_IFDIR)
            strings_add_unique(&links->ro, part);
}

static void show_submodules(struct exposure *links, const char *directory, int depth)
{
    if (depth > DEEPEST_SUBMODULE || type_of(directory) != S_IFDIR)
        return;
    if (is_git_directory(directory)) {
        show_history(links, directory);
        show_submodules(links, path_join(directory, "modules"), depth + 1);
        return;
    }
    struct strings below = paths_matching(directory, "*");
    strings_each(path, &below)
        show_submodules(links, path, depth + 1);
}

static bool points_back(struct sandbox *sandbox, const char *directory, bool *does,
                        struct error *err)
{
    bool linked = git_directory_at(directory).common != directory;
    struct link_question back = {.path = path_join(directory, linked ? "gitdir" : "config"),
                                 .read = true,
                                 .key = linked ? NULL : "worktree"};
    *does = false;
    if (!is_git_directory(directory) || type_of(back.path) != S_IFREG)
        return true;
    if (!links_ask(sandbox, &back, 1, err))
        return false;
    strings_each(value, &back.values) {
        const char *named = named_from(directory, value);
        *does = *does ||
                text_equal(resolved_path(linked ? path_parent(named) : named), sandbox->workspace);
    }
    return true;
}

/* Borrowed objects never point back, so only the operator can show them. */
static bool check_alternates(struct sandbox *sandbox, const char *common, struct error *err)
{
    const char *path = path_join(common, ALTERNATES),
               *inside = path_below(path, sandbox->workspace);
    if (!type_of(path) || (!inside && !text_equal(resolved_path(path), path)))
        return true;
    struct link_question alternates = {.path = inside ? inside : path, .read = true};
    if (!links_ask(sandbox, &alternates, 1, err))
        return false;
    strings_each(value, &alternates.values) {
        const char *named = named_from(path_join(common, "objects"), value);
        const char *resolved = resolved_path(named);
        if (resolved && !already_shown(sandbox, resolved))
            return refuse_link(ALTERNATES, named, "holds another repository's objects",
                               &(struct strings){&named, 1}, err);
    }
    return true;
}

static bool follow_git_file(struct sandbox *sandbox, const char *named, struct error *err)
{
    const char *directory = resolved_path(named);
    if (!directory)
        return true;
    const char *common = git_directory_at(directory).common;
    if (already_shown(sandbox, directory))
        return check_alternates(sandbox, common, err);
    bool ours = false;
    if (!points_back(sandbox, directory, &ours, err))
        return false;
    if (!ours || !is_git_directory(common))
        return refuse_link(".git", named, "is not a git directory that points back here",
                           &(struct strings){&common, 1}, err);
    show_history(&sandbox->links, common);
    show_submodules(&sandbox->links, directory, 0);
    /* For the links on the way. */
    if (text_equal(resolved_for_repository(sandbox, named), directory))
        strings_add_unique(&sandbox->links.ro, path_join(named, "HEAD"));
    return check_alternates(sandbox, common, err);
}

bool git_links_find(struct sandbox *sandbox, struct error *err)
{
    const char *path = path_join(sandbox->workspace, ".git");
    mode_t type = type_of(path);
    if (type == S_IFDIR)
        return check_alternates(sandbox, path, err);
    if ((type != S_IFREG && type != S_IFLNK) || sandbox->options.for_caller)
        return true;
    struct link_question git = {.path = ".git", .read = true, .key = "gitdir"};
    if (!links_ask(sandbox, &git, 1, err))
        return false;
    if (git.values.count)
        return follow_git_file(sandbox, named_from(sandbox->workspace, git.values.items[0]), err);
    return type == S_IFREG || !git.target || follow_git_file(sandbox, git.target, err);
}
