#include "front/journal/transition.h"

#include "common/files.h"
#include "common/path.h"
#include "front/layers/layer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool state_is_leaf(const char *state)
{
    return !text_is(state, STATE_ABSENT, STATE_DIRECTORY);
}

bool sync_at(int directory, const char *name)
{
    SCOPED_FD fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? errno == ELOOP : fsync(fd) == 0 || errno == EINVAL;
}

/* One file replaces another in a single rename. Anything else is removed first. */
static bool needs_clearing(const struct step *step)
{
    return !state_is_leaf(step->state[SIDE_OLD]) || !state_is_leaf(step->state[SIDE_NEW]);
}

static bool clear(int root, const struct step *step, enum side side)
{
    const char *leaving = step->state[!side];
    if (!needs_clearing(step) || text_equal(leaving, STATE_ABSENT) ||
        !text_equal(content_state(root, step->path), leaving))
        return true;
    SCOPED_FD parent = open_parent_beneath(root, step->path, false);
    int flags = state_is_leaf(leaving) ? 0 : AT_REMOVEDIR;
    if (parent < 0 || unlinkat(parent, path_base(step->path), flags) < 0)
        return errno == ENOTEMPTY || errno == EEXIST;
    return sync_at(parent, ".");
}

/* So that root leaves a user's tree in that user's hands. Others cannot give files away. */
static void inherit_owner(int parent, const char *name, const char *model)
{
    struct stat status;
    if (fstatat(parent, model, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
        (geteuid() != 0 || fstatat(parent, ".", &status, 0) < 0))
        return;
    int ignored = fchownat(parent, name, status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW);
    (void)ignored;
}

static bool place_leaf(int source, int parent, const struct step *step, enum side side,
                       const char *temporary)
{
    const char *name = path_base(step->path);
    if (!copy_leaf(source, step->path, parent, temporary, 0600))
        return false;
    SCOPED_FD fd = open_beneath(parent, temporary, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 ? errno != ELOOP : fchmod(fd, step->mode[side]) < 0 || fsync(fd) < 0)
        return false;
    inherit_owner(parent, temporary, name);
    return renameat(parent, temporary, parent, name) == 0;
}

static bool place(int root, int source, const struct step *step, enum side side,
                  const char *temporary)
{
    const char *expected = needs_clearing(step) ? STATE_ABSENT : step->state[!side];
    if (text_equal(step->state[side], STATE_ABSENT) ||
        !text_equal(content_state(root, step->path), expected))
        return true;
    SCOPED_FD parent = open_parent_beneath(root, step->path, true);
    if (parent < 0)
        return false;
    if (state_is_leaf(step->state[side]))
        return place_leaf(source, parent, step, side, temporary) && sync_at(parent, ".");
    if (mkdirat(parent, path_base(step->path), step->mode[side]) < 0)
        return false;
    inherit_owner(parent, path_base(step->path), temporary);
    return sync_at(parent, ".");
}

bool transition_move(const struct transition *transition, enum side side, const char *source,
                     struct error *err)
{
    SCOPED_FD root = open_root(transition->workspace);
    SCOPED_FD source_root = open_root(source);
    if (root < 0 || source_root < 0)
        return fail_errno(err, "cannot open %s", root < 0 ? transition->workspace : source);
    for (size_t i = transition->count; i-- > 0;)
        if (!clear(root, &transition->items[i], side))
            return fail_errno(err, "cannot remove %s", transition->items[i].path);
    for (size_t i = 0; i < transition->count; i++)
        if (!place(root, source_root, &transition->items[i], side, transition->temporary))
            return fail_errno(err, "cannot write %s", transition->items[i].path);
    return true;
}

struct strings transition_strays(const struct transition *transition, enum side side)
{
    struct strings paths = {0};
    SCOPED_FD root = open_root(transition->workspace);
    for (size_t i = 0; i < transition->count; i++) {
        const struct step *step = &transition->items[i];
        if ((state_is_leaf(step->state[SIDE_OLD]) || state_is_leaf(step->state[SIDE_NEW])) &&
            !text_equal(content_state(root, step->path), step->state[side]))
            strings_add(&paths, step->path);
    }
    return paths;
}

bool transition_unfinished(const struct transition *transition)
{
    SCOPED_FD root = open_root(transition->workspace);
    for (size_t i = 0; i < transition->count; i++) {
        const struct step *step = &transition->items[i];
        const char *state = content_state(root, step->path);
        if (!text_equal(state, step->state[SIDE_NEW]) &&
            (text_equal(state, step->state[SIDE_OLD]) ||
             (needs_clearing(step) && text_equal(state, STATE_ABSENT))))
            return true;
    }
    return false;
}

void transition_remove_temporaries(const struct transition *transition)
{
    SCOPED_FD root = open_root(transition->workspace);
    for (size_t i = 0; i < transition->count; i++) {
        SCOPED_FD parent = open_parent_beneath(root, transition->items[i].path, false);
        if (parent >= 0)
            unlinkat(parent, transition->temporary, 0);
    }
}
