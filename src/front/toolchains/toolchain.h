/* Finds the programs that a job needs, and what must be shown for them to work. */
#pragma once

#include "front/toolchains/installation.h"

struct toolchains {
    struct toolchain *items;
    size_t count;
    /* Set if the project chooses one, by a virtualenv or a version file. Tests may then use only
     * the first `allowed`; if those are none, `choice` says why, with the remedy. */
    const char *choice;
    size_t allowed;
};

/* Every installation of the program `name`, best first: for Python, the virtualenv of `directory`
 * or of the workspace, then the operator's PATH with shims resolved. None is not an error; a path
 * that only the repository names is. */
bool toolchains_find(struct sandbox *sandbox, const char *name, const char *directory,
                     struct toolchains *found, struct error *err);
/* The best toolchain of each word that names a program, with the programs that it calls in turn
 * (node for npm, cc for make). Other words are passed over. Adds to `fingerprints`, and sets
 * `lacking` to the remedy if the project chooses one that is not there. Either may be NULL. */
bool toolchains_expose(struct sandbox *sandbox, const struct strings *words, const char *directory,
                       struct exposure *exposure, struct strings *fingerprints,
                       const char **lacking, struct error *err);
/* The words of a command that may name programs, those of a script given to a shell included. */
struct strings command_words(const struct strings *argv);
/* The words, and the programs that they are likely to call in `directory`. */
struct strings with_companions(const struct sandbox *sandbox, const struct strings *words,
                               const char *directory);
