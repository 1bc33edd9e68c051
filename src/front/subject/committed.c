/* What git tells a test: the tree that it runs on is committed, and clean. */
#include "common/files.h"
#include "common/listing.h"
#include "common/path.h"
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
static void remember_scan(cJSON *known, const cJSON *reply, struct strings *paths)
{
    struct strings uncommitted = json_strings(reply, "uncommitted");
    strings_extend(paths, &uncommitted);
    json_set_strings(known, "paths", paths);
    json_set(known, "passing", json_copy(json_get(reply, "bulky")));
    json_set_bool(known, "scan", false);
}

bool commit_for_job(struct sandbox *sandbox, const struct strings *layers,
                    const struct strings *installed, const char *planted, struct job *job,
                    struct error *err)
{
    if (!sandbox->git)
        return true;
    struct strings paths = json_strings(sandbox->git, "paths");
    struct strings passing = json_strings(sandbox->git, "passing");
    strings_each(layer, layers)
        if (!add_leaves(layer, &paths, err))
            return false;
    strings_each(layer, installed)
        if (!add_new_names(sandbox, layer, &passing, err))
            return false;
    struct job committer = {.layers = *layers};
    if (!add_leaves(planted, &passing, err) ||
        !sandbox_new_directory(sandbox, &committer.collect, err))
        return false;
    cJSON *request = json_copy(sandbox->git), *reply = NULL;
    json_set_strings(request, "paths", &paths);
    json_set_strings(request, "passing", &passing);
    json_set_text(request, "out", committer.collect);
    if (!inspect(sandbox, &committer, "commit", request, &reply, err))
        return false;
    if (json_true(request, "scan"))
        remember_scan(sandbox->git, reply, &paths);
    strings_add(&job->layers, committer.collect);
    return true;
}
