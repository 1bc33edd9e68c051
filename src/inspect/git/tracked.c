/* The verb `tracked`: which of `paths` git tracks, or tracks something below. The verb `ignored`:
 * which of them it ignores. */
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
    if (!file_exists(path_join(top, ".git")) ||
        !git_open(&git, top, &(struct git_settings){0}, &ignored) ||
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

bool verb_tracked(const struct tracked_request *request, struct tracked_reply *reply,
                  struct error *err)
{
    struct map indexes = {0};
    strings_each(path, &request->paths) {
        if (!path_is_plain(path))
            return fail(err, "%s is not a path in the workspace", path);
        if (is_tracked(&indexes, ".", path))
            strings_add(&reply->tracked, path);
    }
    return true;
}

bool verb_ignored(const struct ignored_request *request, struct ignored_reply *reply,
                  struct error *err)
{
    SCOPED_GIT git = {0};
    if (!git_open(&git, ".", &request->git, err)) {
        git_close(&git);
        if (!git_open_plain(&git, false, false, err) || !git_ignore(&git, &request->git, err))
            return false;
    }
    /* This command takes no literal paths, so a colon must not come first. */
    struct strings paths = {0};
    strings_each(path, &request->paths)
        strings_add(&paths, text_format("./%s", path));
    struct buffer input = git_input(&paths);
    struct captured result;
    if (!git_try(
            &git,
            GIT_ARGUMENTS("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin"),
            &input, &result, err))
        return false;
    struct strings matched = git_records(&result.out);
    struct map indexes = {0};
    strings_each(path, &matched)
        if (text_starts(path, "./") && !is_tracked(&indexes, ".", path + 2))
            strings_add(&reply->ignored, path + 2);
    return true;
}
