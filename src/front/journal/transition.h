/* Moving the paths of a workspace between two known states, in either direction. */
#pragma once

#include "common/text.h"

#include <sys/types.h>

enum side { SIDE_OLD, SIDE_NEW };

struct step {
    const char *path;
    const char *state[2]; /* by side, as content_state gives it */
    mode_t mode[2];
};

struct transition {
    struct step *items; /* a directory comes before what it holds */
    size_t count;
    const char *workspace;
    const char *temporary; /* the name under which a file is written, beside its place */
};

/* Brings each path that is in the other side's state, or between the two, to `side`, with the files
 * of `source`, and makes that durable. A path in any other state is someone's edit, and stays. */
bool transition_move(const struct transition *transition, enum side side, const char *source,
                     struct error *err);
/* The files and symlinks that are not in the state of `side`. */
struct strings transition_strays(const struct transition *transition, enum side side);
/* Whether any path is still in its old state, or between the two. */
bool transition_unfinished(const struct transition *transition);
void transition_remove_temporaries(const struct transition *transition);

bool state_is_leaf(const char *state);
/* Makes a file's content, or a directory's entries, durable. A symlink needs nothing. */
bool sync_at(int directory, const char *name);
