/* The project on one side of the patch, and how each language looks things up in it. */
#pragma once

#include "common/words.h"
#include "inspect/checks/names/claims.h"
#include "inspect/checks/review.h"
#include "inspect/project/layout.h"

struct world {
    const struct review *review;
    struct world *base;         /* NULL in the base itself */
    struct map facts, listings; /* by path */
    struct map
        changed; /* by directory, that has changed files in or below it: the names of the former */
    struct strings files;
};

void worlds_start(const struct review *review, struct world *base, struct world *patched);
/* Keeps the facts of a changed file, whose outline may be NULL. */
void world_learn(struct world *world, const char *path, const struct outline *outline);
bool world_has_file(const struct world *world, const char *path);
bool world_has_directory(const struct world *world, const char *path);
/* NULL if there is no such file. */
const char *world_read(const struct world *world, const char *path);
const struct strings *world_files(struct world *world);
/* The names of the entries of a directory. */
struct strings world_list(struct world *world, const char *directory);
/* Open, with no claims, for a file that cannot be read in full. */
const struct module_facts *world_facts(struct world *world, const char *path);
/* Adds those of its stars too. False if the module may have more names than these. */
bool world_exports(struct world *world, const char *file, struct strings *names);
/* Whether git ignores the path, as it does what a build makes. */
bool world_ignores(const struct world *world, const char *path);
/* Whether any file or directory is called this, with or without an extension. */
bool world_has_stem(struct world *world, const char *stem);

enum standing {
    STANDS,        /* or it cannot be shown not to */
    LACKS_NAME,    /* which the rest of the project might yet provide as a global */
    LACKS_MEMBER,  /* which the rest of the project might yet attach */
    LACKS_FILE,    /* of the project's own */
    LACKS_PACKAGE, /* which the rest of the project might yet show to exist */
    NOT_INSTALLED,
};

struct ruling {
    enum standing standing;
    const char *name;  /* what is lacking */
    const char *where; /* the file that lacks a member */
    struct strings alternatives;
};

struct resolver {
    const struct name_reader *reader;
    const char *const *relative_marks; /* of an import that need not name what it imports */
    /* The file that a star of `file` names, or NULL. It may add names that the star brings. */
    const char *(*follow_star)(struct world *world, const char *file, const char *star,
                               struct strings *names);
    /* On a claim about a module, made in the file at `path`. */
    struct ruling (*rule)(struct world *world, const char *path, const struct claim *claim);
    /* Whether this other file, which mentions the name, might bring it into being. */
    bool (*may_provide)(struct world *world, const char *path, const char *text,
                        const struct ruling *ruling);
    /* Whether something outside the project's files might provide a global. */
    bool (*may_inject)(struct world *world, const char *path, const char *name);
};

/* NULL for a language that is left to its compiler, or for none. */
const struct resolver *resolver_of(const struct language *language);
