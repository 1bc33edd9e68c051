/* Command lines. One table drives parsing, --help and completions. */
#pragma once

#include "common/text.h"

#include <stdint.h>

enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_LIST,     /* struct strings; may be repeated */
    OPTION_COUNT,    /* uint64_t, 0 when not given */
    OPTION_SIZE,     /* uint64_t bytes, 0 when not given */
    OPTION_DURATION, /* uint64_t milliseconds, 0 when not given */
};

/* A table ends with a zeroed row. */
struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* as --help shows it: DIR, FILE, or the only choices, as a|b|c */
    enum option_kind kind;
    size_t offset; /* of the field, in the group's struct */
    const char *help;
    const char *variable; /* read when the option is not given */
};

/* A table, and where its struct lies in the whole. A list of groups ends with a zeroed one. */
struct option_group {
    const struct option_spec *specs;
    size_t offset;
};

struct command_line {
    struct strings operands;
    bool help;
};

/* Parses arguments that follow the program's or command's name. With `operands_end_options`, the
 * first operand starts a command whose own options are left alone. On failure it still reads the
 * rest, so that the caller can report the error in the format that was asked for. */
bool options_parse(const struct option_group *groups, void *values, const struct strings *arguments,
                   bool operands_end_options, struct command_line *line, struct error *err);
const char *options_help(const struct option_group *groups);
/* The arguments that would reproduce the values of one table. */
void options_unparse(const struct option_spec *specs, const void *values,
                     struct strings *arguments);
