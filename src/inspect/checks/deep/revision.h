/* A changed source file, parsed before and after the patch. */
#pragma once

#include "inspect/languages/language.h"
#include "inspect/project/changes.h"

struct revision {
    const struct changed_file *file;
    const struct outline *before, *after; /* the former is NULL for a new file */
    size_t skipped; /* bytes of the file ahead of its text: a byte-order mark */
};

/* That of a changed file as the patch leaves it, or NULL. */
const struct language *revision_language(const struct change_set *changes, const char *path);
/* Why the file, which has a language, cannot be edited by position; or NULL. */
const char *revision_load(const struct change_set *changes, const char *path,
                          struct revision *revision);
