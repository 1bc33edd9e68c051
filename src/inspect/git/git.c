#include "inspect/git/git.h"

#include <errno.h>
#include <string.h>

#define LARGEST_OUTPUT (256 * MIB)

bool git_try(const struct git *git, const char *const *arguments, const struct buffer *input,
             struct captured *result, struct error *err)
{
    struct spawn spawn = {.env = &git->env, .directory = git->work_tree};
    strings_add(&spawn.argv, "git");
    strings_add_table(&spawn.argv, arguments);
    if (process_capture(spawn, input, LARGEST_OUTPUT, result, err))
        return true;
    return err->number == ENOENT ? fail(err, "there is no git under /usr; install it") : false;
}

bool git_run(const struct git *git, const char *const *arguments, const struct buffer *input,
             struct buffer *output, struct error *err)
{
    struct captured result;
    if (!git_try(git, arguments, input, &result, err))
        return false;
    if (result.status != 0)
        return fail(err, "git %s failed: %s", arguments[0],
                    text_last_lines(text_trim(result.errors.data), 3));
    if (output)
        *output = result.out;
    return true;
}

const char *git_answer(const struct git *git, const char *const *arguments)
{
    struct buffer output;
    struct error ignored;
    return git_run(git, arguments, NULL, &output, &ignored) ? text_trim(output.data) : NULL;
}

struct strings git_records(const struct buffer *output)
{
    struct strings records = {0};
    for (size_t at = 0; at < output->length; at += strlen(output->data + at) + 1)
        strings_add(&records, output->data + at);
    return records;
}

struct buffer git_input(const struct strings *records)
{
    struct buffer input = {0};
    buffer_text(&input);
    strings_each(record, records)
        buffer_add(&input, record, strlen(record) + 1);
    return input;
}

bool git_empty_tree(const struct git *git, const char **tree, struct error *err)
{
    struct buffer output;
    if (!git_run(git, GIT_ARGUMENTS("hash-object", "-t", "tree", "--stdin"), NULL, &output, err))
        return false;
    *tree = text_trim(output.data);
    return true;
}

static bool is_shallow(const struct git *git)
{
    return text_equal(git_answer(git, GIT_ARGUMENTS("rev-parse", "--is-shallow-repository")),
                      "true");
}

#define UNSHALLOW "run 'git fetch --unshallow', or give actions/checkout 'fetch-depth: 0'"

bool git_commit_of(const struct git *git, const char *ref, const char **commit, struct error *err)
{
    *commit = ref[0] == '-' || ref[0] == '^'
                  ? NULL
                  : git_answer(git, GIT_ARGUMENTS("rev-parse", "-q", "--verify",
                                                  text_format("%s^{commit}", ref)));
    if (*commit)
        return true;
    const char *remote = text_format("origin/%s", ref);
    if (git_answer(git, GIT_ARGUMENTS("rev-parse", "-q", "--verify", remote)))
        return fail(err, "git knows no commit '%s'; did you mean '%s'?", ref, remote);
    if (is_shallow(git))
        return fail(err, "git knows no commit '%s' in this shallow clone; fetch it and " UNSHALLOW,
                    ref);
    return fail(err, "git knows no commit '%s'; check the spelling, or fetch it", ref);
}

bool git_merge_base(const struct git *git, const char *head, const char *ref, const char **commit,
                    struct error *err)
{
    const char *other = NULL;
    if (!git_commit_of(git, ref, &other, err))
        return false;
    *commit = git_answer(git, GIT_ARGUMENTS("merge-base", head, other));
    if (*commit)
        return true;
    if (is_shallow(git))
        return fail(err, "this shallow clone lacks the commit where %s left '%s'; " UNSHALLOW, head,
                    ref);
    return fail(err, "%s and '%s' have no commit in common; name another ref", head, ref);
}
