/* A shell script as a list of commands. Whatever cannot be taken apart is left whole, for sh. */
#pragma once

#include "common/text.h"

struct word_lists {
    struct strings *items;
    size_t count;
};

struct shell_command {
    const char *text;         /* as written, without `variables` */
    struct strings variables; /* NAME=VALUE as written, its own and those exported before it */
    /* Of a simple command: its words without their quotes, and as written. Otherwise empty. */
    struct strings words, spelled;
    bool literal;   /* it is simple, and sh would expand nothing in it but globs */
    bool tolerated; /* the script goes on, and can succeed, after it has failed */
    /* Of a pipeline of two simple commands: the first, and the words of the second. */
    const struct shell_command *piped;
    struct strings filter;
};

struct shell_commands {
    struct shell_command *items;
    size_t count;
};

/* The commands that `&&`, `;` and new lines separate. A script whose commands depend on the state
 * of one shell, as after `cd`, is a single command. */
struct shell_commands shell_parse(const char *script);
/* The words of every simple command in the script, however deep it lies. */
struct word_lists shell_calls(const char *script);
bool is_variable_name(const char *word);
