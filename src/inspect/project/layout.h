/* How a language's projects name their files, and which files its imports mean. */
#pragma once

#include "inspect/languages/language.h"

/* A plain string is a table of words. Any member may be left out. */
struct layout {
    const char *runners;      /* globs: files that configure or hook a test runner */
    const char *tests;        /* globs: files that are only ever tests */
    const char *programs;     /* globs: files that are run rather than imported */
    const char *declarations; /* globs: files that hold nothing but types */
    const char *code;         /* extensions of the files that are tests if they are named so */
    const char *product;      /* a directory in which that is not so */
    bool helpers_are_data;    /* among the tests, only its name makes a file one of them */
    const char *const *test_openings; /* what a line that declares a test starts with */
    bool (*holds_only_tests)(const struct outline *outline);

    /* Adds the paths that an import may mean: of directories, or of files with or without
     * extensions. */
    void (*add_paths)(const char *importer, const struct import *import, struct strings *paths);
    const char *index;     /* the stem of the file that stands for its directory */
    const char *headers;   /* extensions: its code is linked, and only these are included */
    bool imports_any_name; /* a file of any name can be taken for its code */
    /* Whether a file that only `anchor`'s name makes a test may be a module of the product. */
    bool (*may_be_module)(const char *path, const char *anchor);
    bool modules_are_public; /* such a module is the product's though nothing imports it */
};

/* By the file's name alone. Never NULL. */
const struct layout *layout_of(const char *path);
/* Whether any of a table of globs matches. */
bool name_matches(const char *name, const char *globs);
/* The usual `add_paths`: the module is a path from the importer's directory. */
void add_relative_path(const char *importer, const struct import *import, struct strings *paths);
/* What the imports of a file may mean, but for those that only a test build has. */
struct strings imported_paths(const char *path, const char *text);

/* Up to the first dot of its name. */
const char *stem_of(const char *path);
/* That, or its directory's name if the file stands for it. */
const char *module_name(const char *path);
const char *without_extension(const char *path);
/* The file's directory and those above it, ending with ".". */
struct strings directories_above(const char *path);
