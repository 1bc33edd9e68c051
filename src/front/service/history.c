/* The git directories in a snapshot. A worktree's and a submodule's become ordinary ones. */
#include "common/files.h"
#include "common/git_directory.h"
#include "common/path.h"
#include "common/secrets.h"
#include "common/values.h"
#include "common/words.h"
#include "front/service/snapshot.h"
#include "front/subject/subject.h"

#include <stdlib.h>
#include <string.h>

/* Hooks, logs and FETCH_HEAD, which holds remote URLs, stay behind. */
#define SHARED_PARTS "info objects refs packed-refs reftable shallow"
#define OWN_PARTS "HEAD ORIG_HEAD MERGE_HEAD CHERRY_PICK_HEAD REBASE_HEAD index info"

struct history {
    const char *own, *common; /* the same, but for a linked worktree */
    const char *destination;
};

static const char *text_of(const char *directory, const char *name)
{
    struct buffer text;
    struct error absent;
    return file_read_beneath(directory, name, MIB, &text, &absent) ? buffer_text(&text) : "";
}

/* The repository must not be able to have another one sent along. */
static bool locate(const char *workspace, const char *top, struct history *history)
{
    struct git_directory found;
    if (!git_directory_find(top, &found))
        return false;
    const char *own = history->own = found.own;
    history->common = found.common;
    if (path_within(history->common, workspace))
        return true;
    return *text_of(history->common, "HEAD") &&
           (own != found.common
                ? text_equal(git_path_in(own, "gitdir", NULL), path_join(top, ".git"))
                : text_equal(git_path_in(own, "config", "worktree"), top));
}

static bool add_parts(struct parcels *parcels, const struct history *history, const char *directory,
                      struct error *err)
{
    struct tree_listing listing;
    if (!listing_read(directory, false, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        const char *path = listing.items[i]->path, *part = text_copy(path, strcspn(path, "/"));
        bool own = word_in(part, OWN_PARTS) || text_starts(part, "sharedindex.");
        if ((own && directory == history->own) ||
            (word_in(part, SHARED_PARTS) && directory == history->common))
            parcels_add(parcels, path_join(history->destination, path), listing.items[i]);
    }
    return true;
}

static void set_text(struct parcels *parcels, const struct history *history, const char *name,
                     const char *text)
{
    parcels_set_content(parcels, path_join(history->destination, name), text, strlen(text));
}

/* Without its tokens, and without what says that the work tree is elsewhere. */
static void add_configuration(struct parcels *parcels, const struct history *history,
                              const char *directory, const char *name)
{
    struct strings lines = text_split(git_config_scrub(text_of(directory, name)), '\n'), kept = {0};
    strings_each(line, &lines)
        if (!text_values(line, "worktree").count && !text_values(line, "bare").count)
            strings_add(&kept, line);
    if (lines.count > 1)
        set_text(parcels, history, name, strings_join(&kept, "\n"));
}

/* What a local run takes from the environment: the user's own ignore file, and a hook's index. */
static bool add_personal(struct snapshot *snapshot, const struct history *history,
                         struct error *err)
{
    const char *ignores = personal_ignores();
    if (ignores) {
        parcels_add_directory(&snapshot->parcels, path_join(history->destination, "info"));
        set_text(&snapshot->parcels, history, "info/exclude",
                 text_format("%s\n%s", ignores, text_of(history->common, "info/exclude")));
    }
    const char *index = getenv("GIT_INDEX_FILE");
    if (!index || !*index)
        return true;
    const char *path =
        resolved_path(index[0] == '/' ? index : path_join(snapshot->workspace, index));
    if (!path || !path_within(path, history->common))
        return fail(err, "GIT_INDEX_FILE names %s, outside the git directory; unset it", index);
    struct tree_listing listing;
    if (!listing_read(path_parent(path), false, &listing, err))
        return false;
    const struct tree_entry *entry = listing_find(&listing, path_base(path));
    return (entry &&
            parcels_add(&snapshot->parcels, path_join(history->destination, "index"), entry)) ||
           fail(err, "cannot read the index %s", index);
}

bool snapshot_add_history(struct snapshot *snapshot, const struct tree_entry *dot_git,
                          struct error *err)
{
    struct parcels *parcels = &snapshot->parcels;
    const char *top = path_parent(path_join(snapshot->workspace, dot_git->path));
    bool outermost = text_equal(dot_git->path, ".git");
    struct history history = {.destination = path_join(snapshot->tree, dot_git->path)};
    if (!locate(snapshot->workspace, top, &history))
        return !outermost ||
               fail(err, "the project's .git leads to no git directory that points back here; "
                         "run 'git worktree repair', or use a clone");
    if (outermost && file_exists(path_join(history.common, "objects/info/alternates")))
        return fail(err, "the repository borrows another's objects, which --via does not send; "
                         "clone it with --dissociate");
    if (history.own != history.common && file_exists(path_join(history.own, "reftable")))
        return fail(err, "--via cannot send a linked worktree that uses reftable; use a clone");
    parcels_add_directory(parcels, history.destination);
    snapshot_withhold(snapshot, path_join(history.common, "config"));
    add_configuration(parcels, &history, history.common, "config");
    add_configuration(parcels, &history, history.own, "config.worktree");
    /* The first to take a path keeps it. */
    return (!outermost || add_personal(snapshot, &history, err)) &&
           add_parts(parcels, &history, history.own, err) &&
           (history.own == history.common || add_parts(parcels, &history, history.common, err));
}
