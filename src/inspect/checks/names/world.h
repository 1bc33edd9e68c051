/* The project on one side of the patch, and how each language looks things up in it. */
#pragma once

#include "common/words.h"
#include "inspect/checks/names/claims.h"
#include "inspect/checks/review.h"
#include "inspect/project/layout.h"

struct world {
    const struct review *review;
    struct world *base; /* NULL in the base itself */
    struct map changed; /* from a path to its reviewed_file */
    struct map new_directories, facts;
    struct strings files;
};

void worlds_start(const struct review *review, struct world *base, struct world *patched);
bool world_has_file(const struct world *world, const char *path);
bool world_has_directory(const struct world *world, const char *path);
/* NULL if there is no such file. */
const char *world_read(const struct world *world, const char *path);
const struct strings *world_files(struct world *world);
/* The names of the entries of a directory. */
struct strings world_list(const struct world *world, const char *directory);
/* Open, with no claims, for a file that cannot be read in full. */
const struct module_facts *world_facts(struct world *world, const char *path);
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
    const char *languages;
    struct module_facts (*facts)(const struct syntax *syntax);
    /* On a claim about a module, made in the file at `path`. */
    struct ruling (*rule)(struct world *world, const char *path, const struct claim *claim);
    /* Whether this other file, which mentions the name, might bring it into being. */
    bool (*may_provide)(struct world *world, const char *path, const char *text,
                        const struct ruling *ruling);
    /* Whether something outside the project's files might provide a global. */
    bool (*may_inject)(struct world *world, const char *path, const char *name);
};

extern const struct resolver python_resolver, script_resolver;
/* NULL for a language that is left to its compiler. */
const struct resolver *resolver_of(const struct language *language);

/* On a top-level module that is neither the project's nor the standard library's. */
struct ruling python_rule_on_package(struct world *world, const char *path, const char *name);
struct ruling script_rule_on_package(struct world *world, const char *path, const char *specifier);
