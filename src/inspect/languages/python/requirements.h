/* What a Python project asks for, gathered from all the files that can say so. */
#pragma once

#include "inspect/dependencies/install.h"

struct requirements {
    struct install *install;
    const char *directory;
    /* Lines for pip. It wants hashes for all or for none, so those that have them go apart. */
    struct strings hashed, plain, constraints, options;
    struct strings extras, groups; /* of the top project, that its tests use */
    struct strings seen;
};

/* The project at its directory, with its test extras and groups, and its requirements files. */
void requirements_gather(struct requirements *wanted);
/* A project of the tree's own. It is linked, never installed, and what it needs is added. */
void requirements_add_project(struct requirements *wanted, const char *directory,
                              const struct strings *extras);
/* The package that a requirement names, in its normal form. */
const char *requirement_name(const char *requirement);
