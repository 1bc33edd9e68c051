/* The results file of a batch: a record, with its job's id first, on each line. */
#pragma once

#include "common/map.h"
#include "front/batch/lines.h"

struct result {
    struct line line;
    int exit_status; /* of its verdict */
};

/* Adds a file's results to `by_id`, where the first for each id stands, and the others must agree.
 * A last line that was only half written is passed over; `whole` receives the length without it. */
bool results_index(int fd, const char *path, struct map *by_id, off_t *whole, struct error *err);
/* Opens it for adding to, against any other batch, and drops a half-written line. */
bool results_open(const char *path, int *fd, struct map *by_id, struct error *err);
bool results_append(int fd, const char *line, struct error *err);
