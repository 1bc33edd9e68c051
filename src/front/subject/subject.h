/* What is being judged: a base tree, and one layer that turns it into the patched tree. */
#pragma once

#include "common/buffer.h"
#include "common/protocol/git.h"
#include "front/subject/guards.h"

enum change_status { CHANGE_ADDED, CHANGE_MODIFIED, CHANGE_DELETED };

/* Of a file or a symlink, never a directory. */
struct change {
    const char *path;
    enum change_status status;
};

struct changes {
    struct change *items; /* sorted by path */
    size_t count;
    struct map by_path;
};

struct subject {
    struct strings base_layers; /* on the workspace, they give the base */
    const char *patch_layer;    /* on the base, it gives the patched tree; alone in its parent */
    struct changes changes;
    struct strings repairs; /* a sentence for each thing that was mended in the patch */
    struct refusal invalid; /* with a reason, the patch cannot be used */
    const char *workspace;
    struct tree_listing *listing;              /* the workspace as it was before any test ran */
    const struct tree_listing *base, *patched; /* as a job sees them */
    const char *own_output; /* a file that we write ourselves, in the workspace or not; or NULL */
    bool tested_as_copy;
    bool disturbed;          /* the workspace was found to have changed */
    struct strings restless; /* the ignored files among those that did */
};

/* Each of these first settles an interrupted apply, and fills the sandbox's `hide` and `show`.
 * A bad patch is a success with `invalid` set. */

/* The working tree with no change at all. */
bool subject_of_workspace(struct sandbox *sandbox, struct subject *subject, struct error *err);
/* `path` may be "-" for standard input. */
bool patch_read(const char *path, struct buffer *patch, struct error *err);
/* The patch on the working tree, or on the commit `base_ref` if that is not NULL. */
bool subject_of_patch(struct sandbox *sandbox, const struct buffer *patch, const char *base_ref,
                      struct subject *subject, struct error *err);
/* The repository's own changes against HEAD or its merge base with `against`. May have none. */
bool subject_of_checkout(struct sandbox *sandbox, bool staged, const char *against,
                         struct subject *subject, struct error *err);
/* The repository's own changes since the mark in `directory` was made. May have none. */
bool subject_since_mark(struct sandbox *sandbox, const char *directory, struct subject *subject,
                        struct error *err);
/* Whether an operand is BASE..HEAD or BASE...HEAD, and not a file. */
bool names_range(const char *operand);
/* What `git diff` shows for the range. Uncommitted work is on neither side. */
bool subject_of_range(struct sandbox *sandbox, const char *range, struct subject *subject,
                      struct error *err);
/* Puts the layer on both trees. The patch loses its changes to the layer's files. */
bool subject_cover(struct sandbox *sandbox, const char *layer, struct subject *subject,
                   struct error *err);

/* `against` may be NULL. */
bool subject_history(struct sandbox *sandbox, const char *against, struct history_reply *history,
                     struct error *err);

/* The text of the user's own ignore file, or NULL. */
const char *personal_ignores(void);
struct git_settings git_settings_of(const struct subject *subject);
/* Starts the work of commit_for_job, which then takes less time. */
bool commit_ahead(struct sandbox *sandbox, const struct strings *layers, struct error *err);
/* Adds layers to the job, in which git finds the workspace under `layers` committed and clean.
 * What the `installed` layers and the `planted` one hold is in no commit, and is not listed. */
bool commit_for_job(struct sandbox *sandbox, const struct strings *layers,
                    const struct strings *installed, const char *planted, struct job *job,
                    struct error *err);

/* The top of the git working tree that holds `directory`, or NULL. */
const char *checkout_top(const char *directory);
/* Changes whenever anything in the base does, ignored files included. */
bool subject_base_fingerprint(const struct subject *subject, const char **fingerprint,
                              struct error *err);
/* Fails, naming a file, if the workspace is no longer as it was listed. */
bool subject_still_current(const struct subject *subject, struct error *err);
/* The same, but for changes that cannot have mattered to the tests. Sets `disturbed`. */
bool subject_undisturbed(struct sandbox *sandbox, struct subject *subject, struct error *err);
/* Writes the patch layer into the workspace, all or nothing, unless the workspace has changed. */
bool subject_apply(struct sandbox *sandbox, struct subject *subject, struct error *err);
#define APPLIED_NOTICE "testcell: the patch was applied\n"
