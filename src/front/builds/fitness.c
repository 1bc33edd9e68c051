#include "front/builds/fitness.h"

#include "common/files.h"
#include "common/path.h"
#include "front/layers/layer.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define LARGEST_LIST (256 * MIB)

bool fits_a_pattern(const struct strings *patterns, const char *path)
{
    strings_each(pattern, patterns)
        if (text_equal(pattern, path) || fnmatch(pattern, path, 0) == 0)
            return true;
    return false;
}

/* A later run lacks such a file, while the outputs tell the tool that it need not be made again. */
static bool wrote_among_sources(const struct fitness *fitness)
{
    const struct build_outputs *outputs = fitness->use->outputs;
    const char *root = path_parent(outputs->built);
    list_each(item, fitness->written) {
        const struct tree_entry *entry = *item;
        if (!entry->whiteout && entry_is_leaf(entry) &&
            entry->stamp.modified_ns <= fitness->end_ns && !path_within(entry->path, root) &&
            !path_within(entry->path, ".git") && !fits_a_pattern(&outputs->incidental, entry->path))
            return true;
    }
    return false;
}

/* False if the tests changed or removed a part of the build, which the tool may not make again. */
static bool read_list(struct fitness *fitness, const struct tree_listing *below)
{
    const struct tree_entry *list = fitness->list;
    struct buffer names;
    struct error unreadable;
    if (!file_read_beneath(list->root, list->path, LARGEST_LIST, &names, &unreadable))
        return false;
    const struct tree_listing *left = layer_stack(below, fitness->written);
    const char *root = path_parent(list->path), *start = buffer_text(&names);
    for (const char *name = start; name < start + names.length; name += strlen(name) + 1) {
        const char *path = path_normalise(path_join(root, name));
        if (text_equal(path, list->path) ||
            fits_a_pattern(&fitness->use->outputs->incidental, path))
            continue;
        const struct tree_entry *entry = listing_find(left, path);
        if (!entry || (entry_is_leaf(entry) && entry->stamp.modified_ns > fitness->end_ns))
            return false;
        map_put(&fitness->listed, path, entry);
    }
    return true;
}

bool fitness_judge(struct fitness *fitness, const struct tree_listing *below)
{
    const struct build_outputs *outputs = fitness->use->outputs;
    fitness->recent = build_recent_sources(fitness->use);
    fitness->list = outputs->built ? listing_find(fitness->written, outputs->built) : NULL;
    fitness->end_ns = ((uint64_t)time(NULL) + 1) * UINT64_C(1000000000);
    if (fitness->list && fitness->list->stamp.modified_ns < fitness->end_ns)
        fitness->end_ns = fitness->list->stamp.modified_ns;
    return !(outputs->unfit && listing_find(fitness->written, outputs->unfit)) &&
           !(outputs->built && wrote_among_sources(fitness)) &&
           (!fitness->list || read_list(fitness, below));
}

/* Only a source's time and size tie such an output to it. They say nothing of a file that the run
 * wrote, or that a link leads to. A name may have dots in it, so each dot may end it. */
static bool has_settled_source(const struct fitness *fitness, const char *output)
{
    const struct build_use *use = fitness->use;
    const char *name = path_base(output), *directory = path_parent(path_parent(output));
    bool found = false;
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        const char *file = text_format("%.*s%s", (int)(dot - name), name, use->outputs->made_from);
        const char *path = path_normalise(path_join(directory, file));
        const struct tree_entry *source = listing_find(use->shown, path);
        if (listing_find(fitness->written, path) || map_get(&fitness->recent, path) ||
            (source && !S_ISREG(source->mode)))
            return false;
        found = found || source;
    }
    return found;
}

bool is_fit(const struct fitness *fitness, const struct tree_entry *entry)
{
    const struct build_outputs *outputs = fitness->use->outputs;
    if (fitness->list)
        return map_get(&fitness->listed, entry->path);
    if (entry->stamp.modified_ns > fitness->end_ns)
        return false;
    return !entry_is_leaf(entry) ||
           ((!outputs->kept.count || fits_a_pattern(&outputs->kept, entry->path)) &&
            (!outputs->made_from || has_settled_source(fitness, entry->path)));
}
