/* What git tells a test: the tree that it runs on is committed, and clean. */
#include "common/files.h"
#include "common/listing.h"
#include "common/path.h"
#include "front/sandbox/inspect.h"
#include "front/subject/subject.h"

#define IGNORED_PATHS ".git/info/exclude"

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

struct commit {
    struct job job; /* its `collect` becomes the layer */
    struct commit_request request;
    struct commit_reply reply;
    struct map paths;
    bool is_made;
};

static bool start(struct sandbox *sandbox, const struct strings *layers,
                  const struct strings *passing, struct commit **started, struct error *err)
{
    struct commit *commit = *started = arena_new(struct commit, 1);
    *commit = (struct commit){.job.layers = *layers, .request = *sandbox->git};
    struct commit_request *request = &commit->request;
    request->paths = strings_concat(&request->paths, &(struct strings){0});
    request->passing = strings_concat(&request->passing, passing);
    strings_each(layer, layers)
        if (!add_leaves(layer, &request->paths, err))
            return false;
    if (!sandbox_new_directory(sandbox, &commit->job.collect, err))
        return false;
    request->out = commit->job.collect;
    return inspect_start(sandbox, &commit->job, "commit", commit_request_write(request), err);
}

static bool finish(struct sandbox *sandbox, struct commit *commit, struct error *err)
{
    if (commit->is_made)
        return true;
    if (!inspect_finish(sandbox, &commit->job, commit_reply_type(), &commit->reply, err))
        return false;
    if (commit->request.scan && sandbox->git->scan)
        remember_scan(sandbox->git, commit->request.paths, &commit->reply);
    return commit->is_made = true;
}

static const char *key_of(const struct strings *layers, const struct strings *passing)
{
    return text_format("%s\n\n%s", strings_join(layers, "\n"), strings_join(passing, "\n"));
}

/* One that is made or under way, or else a new one. */
static bool obtain(struct sandbox *sandbox, const struct strings *layers,
                   const struct strings *passing, struct commit **commit, struct error *err)
{
    const char *key = key_of(layers, passing);
    if (!(*commit = map_get(&sandbox->commits, key)) &&
        !start(sandbox, layers, passing, commit, err))
        return false;
    map_put(&sandbox->commits, key, *commit);
    return true;
}

bool commit_ahead(struct sandbox *sandbox, const struct strings *layers, struct error *err)
{
    struct commit *commit = NULL;
    return !sandbox->git || obtain(sandbox, layers, &(struct strings){0}, &commit, err);
}

/* The committed paths, and the directories that hold them. */
static void index_paths(struct commit *commit)
{
    strings_each(path, &commit->reply.committed)
        for (const char *at = path; !text_is(at, ".", "/") && !map_get(&commit->paths, at);
             at = path_parent(at))
            map_put(&commit->paths, at, at);
}

static struct strings among_committed(struct commit *commit, const struct strings *paths)
{
    struct strings found = {0};
    if (paths->count && !commit->paths.count)
        index_paths(commit);
    strings_each(path, paths)
        if (map_get(&commit->paths, path))
            strings_add(&found, path);
    return found;
}

/* A layer with the commit's list of ignored paths, and these added. */
static bool ignore(struct sandbox *sandbox, const struct commit *commit,
                   const struct strings *paths, struct job *job, struct error *err)
{
    struct buffer list;
    struct error no_repository;
    if (!paths->count ||
        !file_read_beneath(commit->job.collect, IGNORED_PATHS, GIB, &list, &no_repository))
        return true;
    strings_each(path, paths)
        buffer_format(&list, "%s\n", path_as_pattern(path));
    const char *layer = NULL;
    if (!sandbox_new_directory(sandbox, &layer, err))
        return false;
    strings_add(&job->layers, layer);
    return file_write_beneath(layer, IGNORED_PATHS, list.data, list.length, 0644, err);
}

bool commit_for_job(struct sandbox *sandbox, const struct strings *layers,
                    const struct strings *installed, const char *planted, struct job *job,
                    struct error *err)
{
    if (!sandbox->git)
        return true;
    struct strings ours = {0};
    struct commit *commit = NULL;
    if (!add_leaves(planted, &ours, err))
        return false;
    strings_each(layer, installed)
        if (!add_new_names(sandbox, layer, &ours, err))
            return false;
    if (!obtain(sandbox, layers, &(struct strings){0}, &commit, err) ||
        !finish(sandbox, commit, err))
        return false;
    /* To hide a change to a committed file takes another index. */
    struct strings covering = among_committed(commit, &ours);
    if (!obtain(sandbox, layers, &covering, &commit, err) || !finish(sandbox, commit, err))
        return false;
    strings_add(&job->layers, commit->job.collect);
    return ignore(sandbox, commit, &ours, job, err);
}
