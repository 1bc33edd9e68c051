/* The checks on a patch's source. Each is a file, and a row in source.c. */
#pragma once

#include "inspect/languages/language.h"
#include "inspect/project/changes.h"

struct reviewed_file {
    const struct changed_file *file;
    const struct language *language;     /* NULL if it is not source code */
    const struct syntax *before, *after; /* NULL where absent, or already reported as unchecked */
    cJSON *facts;                        /* its entry in the reply's `files` */
};

struct review {
    const cJSON *request;
    const struct change_set *changes;
    struct reviewed_file *items;
    size_t count;
    cJSON *reply;
};

/* `line` may be 0. Returns the finding, to which a check may add members. */
cJSON *review_report(struct review *review, const char *code, const char *path, unsigned line,
                     const char *format, ...) PRINTF_LIKE(5, 6);

typedef bool source_check(struct review *review, struct error *err);

source_check check_opaque_files, check_danger, check_names, check_special_cases,
    check_weakened_tests, find_changed_units, find_renamed_tests;
