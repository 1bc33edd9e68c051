/* The checks on a patch's source. Each is a row in source.c. */
#pragma once

#include "common/protocol/source.h"
#include "inspect/languages/language.h"
#include "inspect/project/changes.h"
#include "inspect/syntax/scratch.h"

enum side { BEFORE, AFTER };

struct reviewed_file {
    struct review *review;
    const struct changed_file *file;
    const struct language *language; /* NULL if it is not source code */
    bool is_parsed[2];               /* not where absent, or already reported as unchecked */
    struct source_file *facts;       /* its entry in the reply's `files` */
    struct scratch scratch;
    struct outline *outlines[2];
    bool stays_open; /* as a small patch's files do, to save parsing them again */
};

struct review {
    const struct source_request *request;
    const struct change_set *changes;
    struct reviewed_file *items;
    size_t count;
    struct source_reply *reply; /* its texts must outlast every scratch */
};

/* `line` may be 0. Returns the finding, to which a check may add until the next. */
struct finding *review_report(struct review *review, const char *code, const char *path,
                              unsigned line, const char *format, ...) PRINTF_LIKE(5, 6);

/* In the rest of the block, all that is allocated belongs to the file, and may go when it ends. */
#define SCOPED_FILE(item)                                                                          \
    __attribute__((cleanup(review_close), unused)) struct reviewed_file *open_file =               \
        review_open(item)
struct reviewed_file *review_open(struct reviewed_file *item);
void review_close(struct reviewed_file **item);
/* Only within SCOPED_FILE. NULL unless that side is parsed. */
struct outline *review_outline(struct reviewed_file *item, enum side side);
const struct file_version *review_version(const struct reviewed_file *item, enum side side);

/* A check has up to three steps. `read` comes within SCOPED_FILE, once for each file. */
struct source_check {
    bool (*start)(struct review *review, struct error *err);
    void (*read)(struct reviewed_file *item, struct outline *before, struct outline *after);
    bool (*finish)(struct review *review, struct error *err);
};
