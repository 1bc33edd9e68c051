/* For --tty: a pseudo-terminal of the sandbox's own. The command gets its inner end, and the
 * supervisor relays between its outer end and the caller's terminal. */
#pragma once

#include "common/error.h"

/* From init, while its streams are still the caller's. */
bool terminal_create(int *outer, int *inner, struct error *err);

/* From the supervisor. */
void terminal_copy_size(int outer);
/* Until terminal_release, every key goes to the sandbox, Ctrl-C included. */
void terminal_seize(void);
/* `cut_short`: the command had no chance to undo what it set on the screen. */
void terminal_release(bool cut_short);
