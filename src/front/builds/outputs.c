/* Picks a build's outputs from all that a run wrote. */
#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"
#include "front/builds/build.h"
#include "front/layers/layer.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

bool build_root_fits(const struct tree_listing *tree, const char *root)
{
    const char *parent = path_parent(root);
    return text_is(parent, ".", ".git") || entry_is_directory(listing_find(tree, parent));
}

static bool matches(const struct strings *patterns, const char *path)
{
    strings_each(pattern, patterns)
        if (text_equal(pattern, path) || fnmatch(pattern, path, 0) == 0)
            return true;
    return false;
}

static bool is_root(const struct build_use *use, const struct tree_entry *entry)
{
    return matches(&use->outputs->directories, entry->path) && entry_is_directory(entry) &&
           build_root_fits(use->shown, entry->path);
}

/* What was written after this is the tests' doing. */
static uint64_t end_of_build(const struct build_use *use, const struct tree_listing *changes)
{
    uint64_t now = ((uint64_t)time(NULL) + 1) * UINT64_C(1000000000);
    const char *marker = use->outputs->built;
    const struct tree_entry *entry = marker ? listing_find(changes, marker) : NULL;
    return entry && entry->stamp.modified_ns < now ? entry->stamp.modified_ns : now;
}

/* A later run lacks such a file, while the outputs tell the tool that it need not be made again. */
static bool wrote_among_sources(const struct build_use *use, const struct tree_listing *changes,
                                const struct strings *roots)
{
    uint64_t end = end_of_build(use, changes);
    list_each(item, changes) {
        const struct tree_entry *entry = *item;
        bool is_expected = entry->whiteout || !entry_is_leaf(entry) ||
                           entry->stamp.modified_ns > end || path_within(entry->path, ".git") ||
                           matches(&use->outputs->incidental, entry->path);
        strings_each(root, roots)
            is_expected = is_expected || path_within(entry->path, root);
        if (!is_expected)
            return true;
    }
    return false;
}

/* Only a source's time and size tie such an output to it. They say nothing of a file that the run
 * wrote, or that a link leads to. A name may have dots in it, so each dot may end it. */
static bool has_settled_source(const struct build_use *use, const struct tree_listing *changes,
                               const struct map *recent, const char *output)
{
    const char *name = path_base(output), *directory = path_parent(path_parent(output));
    bool found = false;
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        const char *file = text_format("%.*s%s", (int)(dot - name), name, use->outputs->made_from);
        const char *path = path_normalise(path_join(directory, file));
        const struct tree_entry *source = listing_find(use->shown, path);
        if (listing_find(changes, path) || map_get(recent, path) ||
            (source && !S_ISREG(source->mode)))
            return false;
        found = found || source;
    }
    return found;
}

/* A file that is not kept hides an older one `below`, which may not fit the rest. A directory
 * that came too late comes back only with what it holds. */
static struct tree_listing sift(const struct build_use *use, const struct tree_listing *changes,
                                const struct tree_listing *below, struct strings *roots)
{
    struct tree_listing kept = {0};
    struct map recent = build_recent_sources(use);
    uint64_t end = end_of_build(use, changes);
    const char *root = NULL;
    list_each(item, changes) {
        const struct tree_entry *entry = *item;
        if (!root || !path_within(entry->path, root)) {
            root = is_root(use, entry) ? entry->path : NULL;
            if (!root)
                continue;
            strings_add(roots, root);
        }
        bool is_unfit = !entry->whiteout && !entry->opaque &&
                        (entry->stamp.modified_ns > end ||
                         (use->outputs->made_from && entry_is_leaf(entry) &&
                          !has_settled_source(use, changes, &recent, entry->path)));
        if (is_unfit && !listing_find(below, entry->path))
            continue;
        if (is_unfit && entry_is_leaf(entry)) {
            struct tree_entry *gone = arena_new(struct tree_entry, 1);
            *gone = (struct tree_entry){entry->root, entry->path, S_IFCHR, .whiteout = true};
            entry = gone;
        }
        list_push(&kept, entry);
    }
    return kept;
}

static bool add_link(int layer, const struct tree_entry *entry)
{
    const char *name = path_base(entry->path);
    SCOPED_FD to = open_parent_beneath(layer, entry->path, true);
    if (to < 0)
        return false;
    if (entry->whiteout)
        return make_whiteout(to, name);
    if (entry_is_directory(entry)) {
        SCOPED_FD made = mkdirat(to, name, 0755) < 0 ? -1 : open_beneath(to, name, O_RDONLY, 0);
        return made >= 0 && (!entry->opaque || make_opaque(made));
    }
    SCOPED_FD top = open_root(entry->root);
    SCOPED_FD from = top < 0 ? -1 : open_parent_beneath(top, entry->path, false);
    return from >= 0 && linkat(from, name, to, name, 0) == 0;
}

static bool list_layers(const struct strings *layers, const struct tree_listing **stacked,
                        struct error *err)
{
    *stacked = arena_new(struct tree_listing, 1);
    strings_each(path, layers) {
        struct tree_listing layer;
        if (!listing_read(path, true, &layer, err))
            return false;
        *stacked = layer_stack(*stacked, &layer);
    }
    return true;
}

bool build_keep(const struct build_use *use, const char *changes, const char *layer, bool merge,
                struct build *made, struct error *err)
{
    const struct build *start = use->start ?: &(struct build){0};
    *made = (struct build){.sources = use->sources, .generation = start->generation + 1};
    struct tree_listing written;
    const struct tree_listing *below = NULL;
    if (!listing_read(changes, true, &written, err) || !list_layers(&start->layers, &below, err))
        return false;
    struct tree_listing sifted = sift(use, &written, below, &made->roots);
    if (use->outputs->built && wrote_among_sources(use, &written, &made->roots)) {
        *made = (struct build){0};
        return true;
    }
    strings_extend(&made->roots, &start->roots);
    made->roots = strings_distinct(made->roots);
    if (!merge)
        strings_extend(&made->layers, &start->layers);
    strings_add(&made->layers, layer);
    SCOPED_FD top = open_root(layer);
    const struct tree_listing *kept = merge ? layer_stack(below, &sifted) : &sifted;
    list_each(entry, kept)
        if (top < 0 || !add_link(top, *entry))
            return fail_errno(err, "cannot keep %s", (*entry)->path);
    return true;
}
