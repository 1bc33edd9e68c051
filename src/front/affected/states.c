#include "front/affected/states.h"

#include "common/digest.h"
#include "common/path.h"
#include "front/layers/layer.h"
#include "front/subject/generated.h"

#include <string.h>
#include <sys/stat.h>

#define LARGEST_BY_CONTENT (4 * MIB)
#define STATE_DIGITS 24

/* A state starts with one of these. */
enum { OF_FILE = 'f', OF_DIRECTORY = 'd', OF_UNFOLLOWED = 'u' };

static void add_stamp(struct digest *digest, const struct tree_entry *entry)
{
    digest_add_text(digest, entry->path);
    if (entry_is_leaf(entry))
        digest_add(digest, &entry->stamp, sizeof entry->stamp);
}

/* Installed dependencies have one state for the whole directory. Moves `at` to its last entry. */
static const char *state_at(const struct tree_listing *tree, size_t *at)
{
    const struct tree_entry *entry = tree->items[*at];
    bool installed = is_installed_directory(tree, entry);
    if (entry_is_directory(entry) && !installed)
        return text_format("%c", OF_DIRECTORY);
    struct digest digest;
    digest_start(&digest);
    const char *content =
        entry_is_leaf(entry) && entry->stamp.size <= LARGEST_BY_CONTENT ? entry_state(entry) : NULL;
    if (content)
        digest_add_text(&digest, content);
    else
        add_stamp(&digest, entry);
    for (const char *cache = NULL; installed && *at + 1 < tree->count &&
                                   path_within(tree->items[*at + 1]->path, entry->path);) {
        const struct tree_entry *inner = tree->items[++*at];
        if (!cache || !path_within(inner->path, cache))
            cache = is_tool_cache(inner->path) ? inner->path : NULL;
        if (!cache)
            add_stamp(&digest, inner);
    }
    return text_format("%c%.*s", installed || !S_ISREG(entry->mode) ? OF_UNFOLLOWED : OF_FILE,
                       STATE_DIGITS, digest_finish(&digest));
}

const char *base_states(const struct subject *subject)
{
    const struct tree_listing *tree = subject->base;
    struct strings lines = {0};
    const char *skipped = NULL;
    for (size_t i = 0; i < tree->count; i++) {
        const char *path = tree->items[i]->path;
        if (skipped && path_within(path, skipped))
            continue;
        if (is_tool_cache(path) || path_names_git(path)) {
            skipped = path;
            continue;
        }
        const char *state = state_at(tree, &i);
        if (strchr(path, '\n'))
            state = text_format("%c%s", OF_UNFOLLOWED, state);
        strings_add(&lines, text_format("%s %s", state, text_substitute(path, "\n", " ")));
    }
    return strings_join(&lines, "\n");
}

static const char *path_in(const char *line)
{
    return line + strcspn(line, " ") + (strchr(line, ' ') != NULL);
}

static struct map lines_by_path(const struct strings *lines)
{
    struct map by_path = {0};
    strings_each(line, lines)
        map_put(&by_path, path_in(line), line);
    return by_path;
}

/* Either kind may be 0, for a path that is absent. */
static void add_change(struct tree_changes *changes, const char *path, int before, int after)
{
    const char *status = before != OF_FILE ? "added" : after != OF_FILE ? "deleted" : "modified";
    if (before == OF_UNFOLLOWED || after == OF_UNFOLLOWED)
        changes->unfollowed = path;
    if (before != OF_FILE && after != OF_FILE)
        status = "directory";
    list_push(&changes->paths, (struct changed_path){path, status});
}

struct tree_changes changes_between(const char *older_states, const char *states)
{
    struct strings older = text_words(older_states, "\n"), newer = text_words(states, "\n");
    struct map before = lines_by_path(&older), after = lines_by_path(&newer);
    struct tree_changes changes = {0};
    strings_each(line, &newer) {
        const char *old = map_get(&before, path_in(line));
        if (!text_equal(old, line))
            add_change(&changes, path_in(line), old ? *old : 0, *line);
    }
    strings_each(line, &older)
        if (!map_get(&after, path_in(line)))
            add_change(&changes, path_in(line), *line, 0);
    return changes;
}

static int kind_of(const struct tree_listing *tree, const struct tree_entry *entry)
{
    if (!entry || entry_is_directory(entry))
        return entry ? OF_DIRECTORY : 0;
    return S_ISREG(entry->mode) && !installed_root(tree, entry->path) ? OF_FILE : OF_UNFOLLOWED;
}

struct tree_changes changes_of_patch(const struct subject *subject)
{
    struct differences pairs = listing_pair(subject->base, subject->patched);
    struct tree_changes changes = {0};
    list_each(pair, &pairs)
        if (map_get(&subject->changes.by_path, pair->path) || !pair->before || !pair->after)
            add_change(&changes, pair->path, kind_of(subject->base, pair->before),
                       kind_of(subject->patched, pair->after));
    return changes;
}
