/* --apply: writes the tested bytes into the workspace, all or nothing. */
#include "common/digest.h"
#include "common/files.h"
#include "front/journal/journal.h"
#include "front/layers/layer.h"
#include "front/sandbox/running.h"
#include "front/subject/subject.h"

#include <signal.h>
#include <sys/stat.h>

/* A file that stays keeps its permissions, but for being executable or not. */
static mode_t new_mode(const struct difference *difference)
{
    const struct tree_entry *before = difference->before, *after = difference->after;
    if (!before || !S_ISREG(before->mode) || !S_ISREG(after->mode))
        return after->mode & 0777;
    mode_t mode = before->mode & 0777;
    if (!((before->mode ^ after->mode) & S_IXUSR))
        return mode;
    return after->mode & S_IXUSR ? mode | S_IXUSR | (mode & 0044) >> 2 : mode & 0666;
}

static bool plan(const struct subject *subject, struct transition *transition, struct error *err)
{
    struct differences differences = tree_differences(subject->base, subject->patched);
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *difference = &differences.items[i];
        const struct tree_entry *before = difference->before, *after = difference->after;
        if (listing_find(subject->listing, difference->path) != before)
            return fail(err, "the patch changes %s, which a --layer covers", difference->path);
        struct step step = {
            difference->path,
            {before ? entry_state(before) : STATE_ABSENT,
             after ? entry_state(after) : STATE_ABSENT},
            {before ? before->mode & 0777 : 0, after ? new_mode(difference) : 0},
        };
        if (!step.state[SIDE_OLD] || !step.state[SIDE_NEW])
            return fail_errno(err, "cannot read %s", step.path);
        list_push(transition, step);
    }
    return true;
}

static bool move_forward(const struct transition *transition, const char *layer, struct error *err)
{
    if (!transition_move(transition, SIDE_NEW, layer, err))
        return false;
    struct strings strays = transition_strays(transition, SIDE_NEW);
    return strays.count == 0 || fail(err, "%s changed while it was being written", strays.items[0]);
}

static bool write_journalled(const struct transition *transition, const char *layer,
                             struct error *err)
{
    if (!journal_begin(transition, err))
        return fail_context(err, "nothing was applied");
    if (move_forward(transition, layer, err) && journal_end(transition->workspace, err))
        return true;
    struct error undoing;
    if (!journal_undo(transition, &undoing))
        return fail(err, "%s; %s", err->message, undoing.message);
    return fail_context(err, "nothing was applied");
}

bool subject_apply(struct sandbox *sandbox, struct subject *subject, struct error *err)
{
    if (subject->invalid.reason)
        return fail(err, "nothing was applied: %s", subject->invalid.reason);
    if (subject->base_layers.count)
        return fail(err, "nothing was applied: the working tree is not the base that was tested; "
                         "check that commit out first");
    struct transition transition = {.workspace = sandbox->workspace,
                                    .temporary = text_format(".testcell-%s", random_name(12))};
    SCOPED_FD lock = -1;
    if (!journal_lock(sandbox->workspace, &lock, err))
        return fail_context(err, "nothing was applied");
    /* In this order, the states that the plan reads are known to be those that were tested. */
    bool planned = plan(subject, &transition, err);
    if (!subject_undisturbed(sandbox, subject, err))
        return fail(err, "nothing was applied: %s; run again", err->message);
    if (!planned)
        return fail_context(err, "nothing was applied");
    /* Ctrl-C waits, so that only a crash ever needs the journal. */
    sigset_t all, previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous);
    bool written = write_journalled(&transition, subject->patch_layer, err);
    /* The service writes only its own copy. */
    if (written && !sandbox->options.for_caller)
        running_set_last_words(APPLIED_NOTICE);
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return written;
}
