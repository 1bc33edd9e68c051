#include "front/subject/guards.h"

#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "common/protocol/git.h"
#include "common/secrets.h"
#include "front/layers/layer.h"
#include "front/sandbox/inspect.h"
#include "front/subject/generated.h"

#include <string.h>
#include <sys/stat.h>

bool ask_tracked(struct sandbox *sandbox, const struct strings *paths, struct map *tracked,
                 struct error *err)
{
    struct tracked_reply reply = {0};
    if (paths->count && !ask_inspector(sandbox, &(struct job){0}, tracked,
                                       &(struct tracked_request){*paths}, &reply, err))
        return false;
    *tracked = map_of(reply.tracked);
    return true;
}

/* The file that holds the secret, where a credential's name is on a symlink. */
static const char *linked_file(const struct tree_listing *workspace, const struct tree_entry *entry)
{
    const char *target = resolved_path(path_join(entry->root, entry->path));
    const char *path = target ? path_below(target, entry->root) : NULL;
    return path && entry_is_leaf(listing_find(workspace, path)) ? path : NULL;
}

static void add_git_secrets(const struct tree_entry *directory, struct strings *candidates)
{
    const char *const names[] = {"config", "config.worktree", "logs", "modules", "worktrees"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        strings_add(candidates, path_join(directory->path, names[i]));
}

static struct strings find_candidates(const struct tree_listing *workspace)
{
    struct strings candidates = {0};
    for (size_t i = 0; i < workspace->count; i++) {
        const struct tree_entry *entry = workspace->items[i];
        const char *path = NULL;
        /* The runner cleans the configuration of the repository at the top, and of no other. */
        if (entry_is_directory(entry) && text_ends(entry->path, "/.git"))
            add_git_secrets(entry, &candidates);
        if (entry_is_directory(entry) || !credential_file(entry->path))
            continue;
        if (S_ISLNK(entry->mode) && is_directory(path_join(entry->root, entry->path)))
            continue;
        strings_add(&candidates, entry->path);
        if (S_ISLNK(entry->mode) && (path = linked_file(workspace, entry)) &&
            !credential_file(path))
            strings_add(&candidates, path);
    }
    return strings_distinct(candidates);
}

bool hide_credentials(struct sandbox *sandbox, const struct tree_listing *workspace,
                      const struct tree_listing **visible, struct error *err)
{
    struct strings candidates = find_candidates(workspace);
    sandbox->hide = candidates;
    sandbox->show = (struct strings){0};
    struct map tracked;
    if (!ask_tracked(sandbox, &candidates, &tracked, err))
        return false;
    sandbox->hide = (struct strings){0};
    strings_each(path, &candidates)
        strings_add(map_get(&tracked, path) ? &sandbox->show : &sandbox->hide, path);
    struct map hidden = map_of(sandbox->hide);
    struct tree_listing *rest = arena_new(struct tree_listing, 1);
    for (size_t i = 0; i < workspace->count; i++)
        if (!map_get(&hidden, workspace->items[i]->path))
            list_push(rest, workspace->items[i]);
    *visible = rest;
    return true;
}

static bool refuse(struct refusal *refusal, const char *path, const char *what)
{
    refusal->reason = text_format("the patch writes %s, %s", path, what);
    refusal->path = path;
    return true;
}

bool refuse_hidden(const struct sandbox *sandbox, const char *path, struct refusal *refusal)
{
    strings_each(hidden, &sandbox->hide)
        if (path_within(hidden, path) || path_within(path, hidden))
            return refuse(refusal, path,
                          text_format("over %s, which git does not track and which may hold "
                                      "credentials; make that change by hand",
                                      text_equal(hidden, path) ? "a file" : hidden));
    return false;
}

/* `near` has the hidden paths, and the directories above them. */
static bool refuse_entry(const struct sandbox *sandbox, const struct map *near,
                         const struct tree_entry *entry, struct refusal *refusal)
{
    if (path_names_git(entry->path))
        return refuse(refusal, entry->path, "which is git's own");
    /* git removes a directory that looks empty to it; --apply leaves the hidden files there. */
    if (entry->whiteout || S_ISDIR(entry->mode))
        return text_equal(map_get(near, entry->path), entry->path) && !entry->whiteout &&
               refuse_hidden(sandbox, entry->path, refusal);
    if (!S_ISREG(entry->mode) && !S_ISLNK(entry->mode))
        return refuse(refusal, entry->path, "which is neither a file nor a symlink");
    return map_get(near, entry->path) && refuse_hidden(sandbox, entry->path, refusal);
}

/* Projects commit such directories too, mostly as test data. This gives the path that git must
 * track for a write to be the project's own business, or NULL if nothing is needed. */
static const char *witness_for(const struct tree_listing *base, const struct tree_listing *patched,
                               const char *path)
{
    const char *root = installed_root(base, path);
    if (!root)
        root = installed_root(patched, path);
    if (!root)
        return NULL;
    if (!listing_find(base, root) &&
        (strcasestr(root, "fixture") || path_has_component(root, "testdata")))
        return NULL;
    while (!text_equal(path, root) && !listing_find(base, path))
        path = path_parent(path);
    return path;
}

static bool guard_installed(struct sandbox *sandbox, const struct tree_listing *base,
                            const struct tree_listing *patched, struct refusal *refusal,
                            struct error *err)
{
    struct differences differences = tree_differences(base, patched);
    struct strings paths = {0}, witnesses = {0};
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *difference = &differences.items[i];
        if (!entry_is_leaf(difference->before) && !entry_is_leaf(difference->after))
            continue;
        const char *witness = witness_for(base, patched, difference->path);
        if (witness) {
            strings_add(&paths, difference->path);
            strings_add(&witnesses, witness);
        }
    }
    struct map tracked = {0};
    if (!ask_tracked(sandbox, &witnesses, &tracked, err))
        return false;
    for (size_t i = 0; i < paths.count; i++)
        if (!map_get(&tracked, witnesses.items[i]))
            return refuse(refusal, paths.items[i],
                          "among installed or compiled files that git does not track; change the "
                          "source or the manifest instead");
    return true;
}

bool guard_patch(struct sandbox *sandbox, const struct tree_listing *base,
                 const struct tree_listing *layer, const struct tree_listing *patched,
                 struct refusal *refusal, struct error *err)
{
    struct map near = map_of(sandbox->hide);
    strings_each(hidden, &sandbox->hide)
        for (const char *above = path_parent(hidden); !map_get(&near, above);
             above = path_parent(above))
            map_put(&near, above, hidden);
    /* By the layer, not the differences: a right guess at a secret must not look different. */
    for (size_t i = 0; i < layer->count; i++)
        if (refuse_entry(sandbox, &near, layer->items[i], refusal))
            return true;
    return guard_installed(sandbox, base, patched, refusal, err);
}
