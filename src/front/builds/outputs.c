/* Picks a build's outputs from all that a run wrote. */
#include "common/files.h"
#include "common/overlay.h"
#include "common/path.h"
#include "front/builds/fitness.h"
#include "front/layers/layer.h"

#include <errno.h>
#include <unistd.h>

bool build_root_fits(const struct tree_listing *tree, const char *root)
{
    const char *parent = path_parent(root);
    return text_is(parent, ".", ".git") || entry_is_directory(listing_find(tree, parent));
}

static bool is_root(const struct build_use *use, const struct tree_entry *entry)
{
    return fits_a_pattern(&use->outputs->directories, entry->path) && entry_is_directory(entry) &&
           build_root_fits(use->shown, entry->path);
}

/* A file that is not kept hides an older one `below`, which may not fit the rest. A directory
 * that is not kept comes back only with what it holds. */
static struct tree_listing sift(const struct fitness *fitness, const struct tree_listing *below,
                                struct strings *roots)
{
    struct tree_listing kept = {0};
    const char *root = NULL;
    list_each(item, fitness->written) {
        const struct tree_entry *entry = *item;
        if (!root || !path_within(entry->path, root)) {
            root = is_root(fitness->use, entry) ? entry->path : NULL;
            if (!root)
                continue;
            strings_add(roots, root);
        }
        bool is_unfit = !entry->whiteout && !is_fit(fitness, entry);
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
    struct fitness fitness = {use, .written = &written};
    if (!fitness_judge(&fitness, below)) {
        *made = (struct build){0};
        return true;
    }
    struct tree_listing sifted = sift(&fitness, below, &made->roots);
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
