/* The verb `tracked`: which of `paths` git tracks, or tracks something below. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/git/git.h"
#include "inspect/verbs.h"

#include <string.h>

struct index {
    struct map known; /* files, and the directories above them */
    struct map submodules;
};

/* A repository that git cannot read tracks nothing, which is the safe answer to every caller. */
static struct index *read_index(const char *top)
{
    struct index *index = arena_new(struct index, 1);
    SCOPED_GIT git = {0};
    struct buffer output;
    struct error ignored;
    if (!file_exists(path_join(top, ".git")) || !git_open(&git, top, NULL, &ignored) ||
        !git_run(&git, GIT_ARGUMENTS("ls-files", "-z", "--stage"), NULL, &output, &ignored))
        return index;
    struct strings records = git_records(&output);
    strings_each(record, &records) {
        const char *tab = strchr(record, '\t'), *path = tab ? tab + 1 : ".";
        if (text_starts(record, "160000"))
            map_put(&index->submodules, path, path);
        for (; !text_is(path, ".", "/") && !map_get(&index->known, path); path = path_parent(path))
            map_put(&index->known, path, path);
    }
    return index;
}

static bool is_tracked(struct map *indexes, const char *top, const char *path)
{
    const struct index *index = map_get(indexes, top);
    if (!index)
        map_put(indexes, top, index = read_index(top));
    if (map_get(&index->known, path))
        return true;
    for (const char *above = path_parent(path); !text_equal(above, "."); above = path_parent(above))
        if (map_get(&index->submodules, above))
            return is_tracked(indexes, path_join(top, above), path_below(path, above));
    return false;
}

bool verb_tracked(const cJSON *request, cJSON *reply, struct error *err)
{
    struct strings paths = json_strings(request, "paths"), tracked = {0};
    struct map indexes = {0};
    strings_each(path, &paths) {
        if (!path_is_plain(path))
            return fail(err, "%s is not a path in the workspace", path);
        if (is_tracked(&indexes, ".", path))
            strings_add(&tracked, path);
    }
    json_set_strings(reply, "tracked", &tracked);
    return true;
}
