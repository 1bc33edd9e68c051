/* What can be told from the text of a failure, whichever tool wrote it. */
#pragma once

#include "common/text.h"

/* The message without what differs between two runs, or between two versions of the source, that
 * fail in the same way: stack frames, line numbers, addresses, temporary names, times and hashes.
 */
const char *failure_signature(const char *message);
/* The first line of `file` that the message names, or 0. */
unsigned failure_line(const char *message, const char *file);
/* The first few frames of a stack dump that lie in the project's own files; "" if none does. */
const char *failure_frames(const char *dump);
/* PATH:LINE of the first such frame, or else of the first line of the test's `file`; or NULL. */
const char *failure_frame(const char *message, const char *file);
/* About `limit` bytes of a longer message: its start has the cause, and its end the frames. */
const char *failure_excerpt(const char *message, size_t limit);
/* The last few lines, or NULL if there is nothing. */
const char *failure_ending(const char *output);
/* Whether it tells of EXDEV, which is how an overlay refuses to rename a directory. */
bool failure_is_cross_device(const char *text);
