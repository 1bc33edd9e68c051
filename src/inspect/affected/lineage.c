/* The lineage verb. Where git cannot say, the base is no commit and descends from none. */
#include "inspect/git/git.h"
#include "inspect/verbs.h"

bool verb_lineage(const struct lineage_request *request, struct lineage_reply *reply,
                  struct error *err)
{
    (void)err;
    SCOPED_GIT git = {0};
    struct error unknown;
    const char *commit = request->commit;
    if (!git_open(&git, ".", &request->git, &unknown) ||
        (!commit && !git_commit_of(&git, "HEAD", &commit, &unknown)))
        return true;
    const char *status =
        request->commit ? "" : git_answer(&git, GIT_ARGUMENTS("status", "--porcelain"));
    reply->commit = text_equal(status, "") ? commit : NULL;
    const char *ancestors = git_answer(
        &git, GIT_ARGUMENTS("rev-list", "--max-count=200", "--end-of-options", commit, "--"));
    reply->ancestors = text_words(ancestors ?: "", "\n");
    reply->descends =
        request->ancestor &&
        git_answer(&git, GIT_ARGUMENTS("merge-base", "--is-ancestor", "--end-of-options",
                                       request->ancestor, commit));
    return true;
}
