/* What git tells a test: the tree that it runs on is committed, and clean. */
#include "common/files.h"
#include "common/listing.h"
#include "common/path.h"
#include "front/sandbox/inspect.h"
#include "front/subject/subject.h"

static bool add_leaves(const char *layer, struct strings *paths, struct error *err)
{
    struct tree_listing listing;
    if (!listing_read(layer, true, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++)
        if (entry_is_leaf(listing.items[i]) || listing.items[i]->opaque)
            strings_add(paths, listing.items[i]->path);
    return true;
}

/* Installed dependencies are too many to list. Those further down are ignored by their names. */
static bool add_new_names(const struct sandbox *sandbox, const char *layer, struct strings *paths,
                          struct error *err)
{
    struct strings names;
    if (!directory_names(AT_FDCWD, layer, &names, err))
        return false;
    strings_each(name, &names)
        if (!file_exists(path_join(sandbox->workspace, name)))
            strings_add(paths, name);
    return true;
}

/* The workspace is searched once. Where a layer covered it then, it may hold more. */
static void remember_scan(struct commit_request *known, struct strings paths,
                          const struct commit_reply *reply)
{
    strings_extend(&paths, &reply->uncommitted);
    known->paths = paths;
    known->passing = reply->bulky;
    known->scan = false;
}

struct commit_layer {
    const char *path;
    struct map planted; /* the files that it keeps out of git's sight */
};

static bool serves(const struct commit_layer *layer, const struct strings *planted)
{
    strings_each(path, planted)
        if (!map_get(&layer->planted, path))
            return false;
    return true;
}

bool commit_for_job(struct sandbox *sandbox, const struct strings *layers,
                    const struct strings *installed, const char *planted, struct job *job,
                    struct error *err)
{
    if (!sandbox->git)
        return true;
    struct commit_request request = *sandbox->git;
    struct strings ours = {0};
    if (!add_leaves(planted, &ours, err))
        return false;
    const char *tree =
        text_format("%s\n\n%s", strings_join(layers, "\n"), strings_join(installed, "\n"));
    struct commit_layer *known = map_get(&sandbox->commits, tree);
    if (known && serves(known, &ours)) {
        strings_add(&job->layers, known->path);
        return true;
    }
    strings_each(layer, layers)
        if (!add_leaves(layer, &request.paths, err))
            return false;
    strings_each(layer, installed)
        if (!add_new_names(sandbox, layer, &request.passing, err))
            return false;
    struct job committer = {.layers = *layers};
    strings_extend(&request.passing, &ours);
    if (!sandbox_new_directory(sandbox, &committer.collect, err))
        return false;
    request.out = committer.collect;
    struct commit_reply reply;
    if (!ask_inspector(sandbox, &committer, commit, &request, &reply, err))
        return false;
    if (request.scan)
        remember_scan(sandbox->git, request.paths, &reply);
    known = arena_new(struct commit_layer, 1);
    *known = (struct commit_layer){committer.collect, map_of(ours)};
    map_put(&sandbox->commits, tree, known);
    strings_add(&job->layers, committer.collect);
    return true;
}
