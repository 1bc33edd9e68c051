/* A command of `testcell`. Adding one is a file that defines it, and a row in commands.c. */
#pragma once

#include "common/options.h"

#define EXIT_STOPPED 2

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const struct option_group *groups;
    size_t values_size; /* of the struct that the groups fill */
    bool operands_end_options;
    /* Returns the exit status. */
    int (*run)(void *values, const struct strings *operands);
    /* Reports a bad command line, and returns the exit status. NULL prints it and gives 2. */
    int (*refuse)(void *values, const struct error *err);
};

extern const struct command *const commands[];
extern const size_t command_count;

/* 0, or EXIT_STOPPED once the error has been printed. */
int command_status(bool succeeded, const struct error *err);
