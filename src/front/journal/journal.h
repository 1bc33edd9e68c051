/* The record from which an interrupted --apply is undone. It lies under XDG_STATE_HOME, where no
 * patch or job can write, as a directory with the old files and, written last, the steps. */
#pragma once

#include "front/journal/transition.h"

/* Waits for other applies. Closing the descriptor lets them go on. */
bool journal_lock(const char *workspace, int *lock, struct error *err);
/* These three need the lock. */
bool journal_begin(const struct transition *transition, struct error *err);
bool journal_end(const char *workspace, struct error *err);
/* Restores the old tree and ends the journal. Fails if an edit stands in the way. */
bool journal_undo(const struct transition *transition, struct error *err);

/* Leaves the old tree or the new one after an interrupted apply. One stat if there was none. */
bool journal_settle(const char *workspace, struct error *err);
