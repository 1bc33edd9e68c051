/* A changed source file, parsed before and after the patch. */
#pragma once

#include "inspect/languages/language.h"
#include "inspect/project/changes.h"

struct revision {
    const struct changed_file *file;
    const struct syntax *before; /* NULL for a new file */
    struct syntax after;
    size_t skipped; /* bytes of the file ahead of `after.text`: a byte-order mark */
};

/* Why the file cannot be edited by position, or NULL. `names` is a table of words. */
const char *revision_load(const struct change_set *changes, const char *path, const char *names,
                          struct revision *revision);
