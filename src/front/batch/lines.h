/* Files with a JSON value on each line, read without holding them in memory. */
#pragma once

#include "common/json.h"

#include <sys/types.h>

#define LONGEST_ID 500

struct line {
    int fd;
    size_t number;
    off_t offset;
    size_t length; /* with its newline, if it has one */
};

struct lines {
    struct line *items;
    size_t count;
};

/* All but the blank ones. `fd` must be a regular file. */
bool lines_index(int fd, const char *path, struct lines *lines, struct error *err);
/* The file stays open, so that each line can be read again when its turn comes. */
bool lines_open(const char *path, struct lines *lines, struct error *err);
bool line_read(const struct line *line, const char **text, struct error *err);
bool line_parse(const struct line *line, cJSON **value, struct error *err);
/* A job's or a result's id as a key, or NULL if it has no usable one. */
const char *id_key(const cJSON *value);
/* Frees all that was allocated since the mark, but for a copy of this short text. */
const char *rewind_keeping(struct arena_mark mark, const char *text);
