/* Keeps stale output from standing in for source, under a build tool that goes by times.
 *
 * A build records each source's content, and the time that it was shown with. A later run shows
 * the same content with that same time, and other content with a later one. So the tool sees one
 * working directory that is edited as time passes, whatever the files' real times are. */
#include "common/files.h"
#include "common/path.h"
#include "front/builds/build.h"
#include "front/layers/layer.h"
#include "front/subject/generated.h"
#include "front/subject/states.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define SECOND UINT64_C(1000000000)
/* Past this, unchanged sources keep their own later times, and are built again. */
#define MOST_RESTORED (64 * MIB)
#define COST_OF_A_COPY (16 * KIB)

/* A source is recorded as [state as shown, time as shown, state in the project or null]. */
enum { SHOWN_STATE, SHOWN_TIME, OWN_STATE };

static const char *recorded(const cJSON *source, int member)
{
    return cJSON_GetStringValue(cJSON_GetArrayItem(source, member));
}

static uint64_t recorded_time(const cJSON *source)
{
    return strtoull(recorded(source, SHOWN_TIME) ?: "0", NULL, 10);
}

static bool matches(const struct strings *patterns, const char *path)
{
    strings_each(pattern, patterns)
        if (fnmatch(pattern, path_base(path), 0) == 0)
            return true;
    return false;
}

static bool is_hidden(const struct map *hidden, const char *path)
{
    for (; hidden->count && !text_equal(path, "."); path = path_parent(path))
        if (map_get(hidden, path))
            return true;
    return false;
}

/* By path, for the files that the build may read. What the operator installed keeps its times. */
static struct map states_of(const struct sandbox *sandbox, const struct build_use *use,
                            const struct tree_listing *tree, struct strings *paths)
{
    struct map states = {0}, hidden = map_of(sandbox->hide);
    struct tree_states all = tree_states(tree, sandbox->workspace);
    list_each(state, &all) {
        const char *path = state->entry->path;
        if (!entry_is_leaf(state->entry) || !matches(&use->outputs->sources, path) ||
            is_hidden(&hidden, path) || (state->installed && !use->outputs->tracked.count))
            continue;
        map_put(&states, path, state->text);
        strings_add(paths, path);
    }
    return states;
}

static bool is_tracked(const struct build_outputs *outputs, const char *path)
{
    strings_each(directory, &outputs->untracked)
        if (path_within(path, directory))
            return false;
    return !matches(&outputs->untracked, path) &&
           (!outputs->tracked.count || matches(&outputs->tracked, path));
}

/* A build tool follows edits to the sources that it tracks. It does not forget what a deleted file
 * made, notice a new file that shadows another, or know what its scripts read. An output that comes
 * of one source alone has none of those troubles. */
static bool can_follow(const struct build_use *use, const struct map *own,
                       const struct strings *paths)
{
    const struct build_outputs *outputs = use->outputs;
    struct map old = {0}, old_names = {0};
    json_each(source, use->start->sources) {
        if (!recorded(source, OWN_STATE))
            continue;
        if (!map_get(own, source->string) &&
            !(outputs->made_from && is_tracked(outputs, source->string)))
            return false;
        map_put(&old, source->string, recorded(source, OWN_STATE));
        map_put(&old_names, path_base(source->string), source);
    }
    strings_each(path, paths) {
        const char *before = map_get(&old, path);
        if (text_equal(before, map_get(own, path)))
            continue;
        bool may_shadow = !before && (map_get(&old_names, path_base(path)) ||
                                      matches(&outputs->untracked_if_new, path));
        if (!is_tracked(outputs, path) ||
            (!outputs->made_from && (may_shadow || installed_root(use->tree, path) ||
                                     !S_ISREG(listing_find(use->tree, path)->mode))))
            return false;
    }
    return true;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

/* Python compares whole seconds, so other content never has the same one. */
static uint64_t time_to_show(const struct tree_entry *entry, const char *state, const cJSON *before,
                             bool warm, uint64_t *budget)
{
    uint64_t own = entry->stamp.modified_ns, now = now_ns();
    if (!before)
        return warm || own > now ? now : own;
    uint64_t then = recorded_time(before);
    uint64_t cost = entry->stamp.size + COST_OF_A_COPY, next = (then / SECOND + 1) * SECOND;
    if (!text_equal(state, recorded(before, SHOWN_STATE)))
        return now > next ? now : next;
    if (own > then && own <= now && cost > *budget)
        return own;
    *budget -= own > then && cost <= *budget ? cost : 0;
    return then;
}

static bool show_with_time(const char *layer, const struct tree_entry *entry, uint64_t ns,
                           struct error *err)
{
    SCOPED_FD from = open_root(entry->root);
    SCOPED_FD top = open_root(layer);
    SCOPED_FD parent = top < 0 ? -1 : open_parent_beneath(top, entry->path, true);
    struct timespec when = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
    const char *name = path_base(entry->path);
    return (from >= 0 && parent >= 0 &&
            copy_leaf(from, entry->path, parent, name, entry->mode & S_IXUSR ? 0777 : 0666) &&
            utimensat(parent, name, (struct timespec[]){when, when}, AT_SYMLINK_NOFOLLOW) == 0) ||
           fail_errno(err, "cannot copy %s into %s", entry->path, layer);
}

static bool settle_times(struct sandbox *sandbox, struct build_use *use, const struct map *own,
                         struct strings *layers, struct error *err)
{
    struct strings paths = {0};
    struct map shown = states_of(sandbox, use, use->shown, &paths), old = {0};
    json_each(source, use->start ? use->start->sources : NULL)
        map_put(&old, source->string, source);
    const char *layer = NULL;
    uint64_t budget = MOST_RESTORED;
    use->sources = cJSON_CreateObject();
    strings_each(path, &paths) {
        const struct tree_entry *entry = listing_find(use->shown, path);
        const char *state = map_get(&shown, path), *own_state = map_get(own, path);
        uint64_t ns = time_to_show(entry, state, map_get(&old, path), use->start, &budget);
        /* A change to any other file starts the build afresh, and the sandbox may mask it. */
        bool is_source = !use->outputs->tracked.count || matches(&use->outputs->tracked, path);
        if (is_source && S_ISREG(entry->mode) && ns != entry->stamp.modified_ns &&
            !((layer || sandbox_new_directory(sandbox, &layer, err)) &&
              show_with_time(layer, entry, ns, err)))
            return false;
        cJSON *source = cJSON_AddArrayToObject(use->sources, path);
        json_push(source, cJSON_CreateString(state));
        json_push(source, cJSON_CreateString(text_format("%" PRIu64, ns)));
        json_push(source, own_state ? cJSON_CreateString(own_state) : cJSON_CreateNull());
    }
    if (layer)
        strings_add(layers, layer);
    return true;
}

/* Its time is that of whatever it points to, so a link that now points elsewhere shows nothing. */
static bool a_link_changed(const struct build_use *use, const struct map *own,
                           const struct strings *paths)
{
    strings_each(path, paths)
        if (S_ISLNK(listing_find(use->tree, path)->mode) &&
            !text_equal(recorded(json_get(use->start->sources, path), OWN_STATE),
                        map_get(own, path)))
            return true;
    return false;
}

bool build_prepare(struct sandbox *sandbox, struct build_use *use, struct strings *layers,
                   struct error *err)
{
    for (size_t i = 0; use->start && i < use->start->roots.count; i++)
        if (!build_root_fits(use->shown, use->start->roots.items[i]))
            use->start = NULL;
    if (use->outputs->sources.count) {
        struct strings paths = {0};
        struct map own = states_of(sandbox, use, use->tree, &paths);
        if (use->start && (!use->start->sources || !can_follow(use, &own, &paths) ||
                           a_link_changed(use, &own, &paths)))
            use->start = NULL;
        if (!settle_times(sandbox, use, &own, layers, err))
            return false;
    }
    if (use->start)
        strings_extend(layers, &use->start->layers);
    return true;
}

struct map build_recent_sources(const struct build_use *use)
{
    struct map recent = {0};
    uint64_t second = (uint64_t)time(NULL);
    json_each(source, use->sources)
        if (recorded_time(source) / SECOND >= second)
            map_put(&recent, source->string, source);
    return recent;
}
