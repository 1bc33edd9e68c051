/* Turns a patch as people, mailers and models write it into one that git applies exactly. Nothing
 * here touches the file system. docs/patches.md lists what is mended and what is refused. */
#pragma once

#include "common/buffer.h"
#include "common/text.h"

/* With its line ending, if it has one. It may hold NULs. */
struct line {
    const char *text;
    size_t length;
};

struct lines {
    struct line *items;
    size_t count;
};

struct hunk_line {
    char sign; /* ' ', '-' or '+' */
    struct line line;
};

struct hunk {
    struct hunk_line *items;
    size_t count;
    size_t patch_line;
    bool numbered;
    size_t old_start;
    size_t old_count, new_count;   /* of its body */
    long old_missing, new_missing; /* what its header promised beyond that */
    bool open_ended;               /* nothing after it shows that it is whole */
    struct lines anchors;          /* in an envelope: lines that come before it, in order */
    bool at_end;                   /* of the file */
};

enum patch_form {
    PATCH_DIFF,
    PATCH_ENVELOPE, /* Codex's: hunks have no numbers, and come in the order of the file */
    PATCH_BLOCKS,   /* SEARCH/REPLACE: each edits what the one before it left */
};

/* What the patch says about one file. */
struct section {
    struct hunk *items;
    size_t count;
    size_t patch_line;
    const char *old_name, *new_name; /* as written, prefixes included */
    const char *from, *to;           /* of a rename or a copy */
    const char *old_mode, *new_mode;
    const char *index;
    bool creates, deletes, copies;
    bool expects_content; /* its headers promise hunks or binary data */
    bool generated;       /* by a tool, so its line numbers mean something */
    bool starts_commit;   /* in a series */
    bool whole;           /* its one hunk is the file, whatever that held */
    struct lines binary;
};

struct patch {
    struct {
        struct section *items;
        size_t count;
    } sections;
    enum patch_form form;
    size_t done;            /* sections that have been handed out */
    struct strings touched; /* the paths that the last round writes or removes */
    bool sha256;
    bool was_crlf;          /* throughout, so the endings of its lines say nothing */
    size_t comparisons;     /* of lines, so far */
    struct strings repairs; /* a sentence each */
    /* If set, this is asked to put a file that a section does not fit into the form that git
     * stores, and says whether it did. */
    bool (*to_stored_form)(void *context, const char *path);
    void *context;
    struct strings stored; /* the files that it leaves in that form: those, and git's new ones */
    const char *fault;     /* the file that an error is about, if any */
};

struct target {
    bool exists, is_link;
    struct buffer content; /* a symlink's is its target */
};

/* Gets only plain relative paths. A missing file is a success. */
typedef bool target_reader(const char *path, bool with_content, struct target *target,
                           struct error *err);

bool patch_parse(const char *bytes, size_t length, struct patch *patch, struct error *err);
/* Adds to `round` the next sections that git can apply in one go. Those after them need to read
 * the result. An error with no errno is the patch's fault. */
bool patch_next_round(struct patch *patch, target_reader *read, struct buffer *round,
                      struct error *err);
