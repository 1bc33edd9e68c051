/* One step of a project's test command. */
#pragma once

#include "common/protocol/suite.h"
#include "inspect/steps/shell.h"

struct step {
    struct shell_command command;
    const char *directory;
    enum step_kind kind;
    struct strings environment; /* NAME=VALUE for sh, as a package manager would set them */
    struct strings scripts;     /* the package's scripts that lead to it */
    struct strings programs;    /* those that it starts */
    struct strings words;       /* the same, and their arguments */
    /* Patterns for the files that define it, as in policy/steps.txt: by its own programs, and by
     * the scripts that lead to it. */
    struct strings files, origins;
    bool is_hook;          /* a package manager runs it before or after a script */
    bool follows_packages; /* it comes after the tests of the workspace's other packages */
    bool is_runner, skipped;
};

struct steps {
    struct step *items;
    size_t count;
};

/* The script's steps. They take their directory, variables and scripts from `caller`. */
struct steps steps_parse(const char *script, const struct step *caller);
void steps_extend(struct steps *steps, const struct steps *more);
/* For steps that are known to be the build, whatever their programs. */
void steps_mark_as_build(struct steps *steps);
/* Takes a wrapper's words off the front of a simple command, and the assignments that follow. */
void step_shift(struct step *step, size_t count);
/* "" past the last word. */
const char *step_word(const struct step *step, size_t index);
/* Adds what the words of one call say to the step's kind, programs and files. */
void step_learn(struct step *step, const struct strings *call);
/* Sets all three from the step's own text. */
void step_classify(struct step *step);
/* Whether the program only reformats what is piped into it. */
bool is_output_filter(const struct strings *call);
/* Whether later steps may need what such a step leaves behind. */
bool step_prepares(enum step_kind kind);
struct suite_step step_describe(const struct step *step);
/* Whether a step of this kind runs before the suite's runner. */
bool suite_runs_first(const struct suite_description *suite, enum step_kind kind);
