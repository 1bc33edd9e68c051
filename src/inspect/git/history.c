/* The verb `history`: whether there is uncommitted work, where the branch forks from, and what its
 * commits say. */
#include "inspect/git/git.h"
#include "inspect/verbs.h"

#include <limits.h>
#include <stdlib.h>

#define LONGEST_MESSAGE (8 * KIB)

static const char *const trunk_names[] = {"main", "master", "trunk", "develop", NULL};

static struct strings trunk_candidates(const struct git *git)
{
    struct strings refs = {0};
    const char *named =
        git_answer(git, GIT_ARGUMENTS("symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD"));
    const char *current = git_answer(git, GIT_ARGUMENTS("symbolic-ref", "-q", "--short", "HEAD"));
    if (named && named[0] != '-')
        strings_add(&refs, named);
    for (const char *const *name = trunk_names; *name; name++) {
        strings_add_all(&refs, text_format("origin/%s", *name), text_format("upstream/%s", *name));
        /* Of two local trunks, the later in the table forks from the earlier. */
        if (text_equal(*name, current))
            break;
        strings_add(&refs, *name);
    }
    return refs;
}

/* The candidate that leaves the fewest commits to this branch, or NULL. */
static const char *default_branch(const struct git *git)
{
    struct strings refs = trunk_candidates(git);
    const char *nearest = NULL;
    unsigned long fewest = ULONG_MAX;
    strings_each(ref, &refs) {
        const char *count = git_answer(
            git, GIT_ARGUMENTS("rev-list", "--count", text_format("%s..HEAD", ref), "--"));
        if (count && strtoul(count, NULL, 10) < fewest &&
            git_answer(git, GIT_ARGUMENTS("merge-base", "HEAD", ref))) {
            fewest = strtoul(count, NULL, 10);
            nearest = ref;
        }
    }
    return nearest;
}

bool verb_history(const struct history_request *request, struct history_reply *reply,
                  struct error *err)
{
    SCOPED_GIT git = {0};
    struct buffer status, log = {0};
    if (!git_open(&git, ".", &request->git, err) ||
        !git_run(&git, GIT_ARGUMENTS("status", "--porcelain", "--ignore-submodules=dirty"), NULL,
                 &status, err))
        return false;
    const char *trunk = default_branch(&git), *fork = NULL;
    const char *against = request->against ?: trunk;
    if (against && (!git_merge_base(&git, "HEAD", against, &fork, err) ||
                    !git_run(&git,
                             GIT_ARGUMENTS("log", "-z", "--format=%B", "--no-merges", "--reverse",
                                           "--max-count=100", text_format("%s..HEAD", fork), "--"),
                             NULL, &log, err)))
        return false;
    struct strings records = git_records(&log);
    strings_each(record, &records)
        strings_add(&reply->messages, text_shorten(text_trim(record), LONGEST_MESSAGE));
    reply->dirty = status.length > 0;
    reply->default_branch = trunk;
    return true;
}
