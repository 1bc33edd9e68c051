/* Says what is going on, while it goes on. */
#pragma once

#include "common/json.h"

/* Nothing is shown until a listener is set. It is given NULL at the end. */
void progress_listen(void (*listener)(const char *step));
/* A listener that keeps one line up to date on standard error, if that is a terminal. */
void progress_on_terminal(const char *step);

void progress(const char *format, ...) PRINTF_LIKE(1, 2);
void progress_end(void);

/* Starts the clock anew. The time from each step to the next counts for that step. */
void progress_start_clock(const char *first_step);
/* Sets the record's `time`: the whole so far, and its parts. */
void progress_record_time(cJSON *record);
