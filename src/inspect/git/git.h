/* git, run on a git directory of our own making. That borrows the repository's objects, refs and
 * index, and none of its hooks, filters, monitors, grafts or replace refs. */
#pragma once

#include "common/git_directory.h"
#include "common/process.h"
#include "common/protocol/git.h"

/* A sandbox changes owners and inode numbers, by which git would take every file for modified. */
#define GIT_STAT_SETTINGS "[core]\ncheckstat = minimal\ntrustctime = false\n"

struct git {
    const char *directory; /* ours */
    const char *work_tree;
    struct git_directory original;
    struct strings env;
};

void git_close(struct git *git);
#define SCOPED_GIT __attribute__((cleanup(git_close))) struct git

/* For the repository whose top is `work_tree`. */
bool git_open(struct git *git, const char *work_tree, const struct git_settings *settings,
              struct error *err);
/* For the current directory, with no repository. Line endings are left alone; so is all else that
 * attributes convert, unless `converting`. */
bool git_open_plain(struct git *git, bool sha256, bool converting, struct error *err);
/* Takes the settings' `ignored`, as git_open does. */
bool git_ignore(const struct git *git, const struct git_settings *settings, struct error *err);

#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Fails only if git could not be run. `input` may be NULL. */
bool git_try(const struct git *git, const char *const *arguments, const struct buffer *input,
             struct captured *result, struct error *err);
/* Fails, in git's words, unless it exits 0. `output` may be NULL. */
bool git_run(const struct git *git, const char *const *arguments, const struct buffer *input,
             struct buffer *output, struct error *err);
/* The trimmed output, or NULL if git fails. */
const char *git_answer(const struct git *git, const char *const *arguments);
/* The NUL-terminated records of an output. */
struct strings git_records(const struct buffer *output);
/* The reverse. */
struct buffer git_input(const struct strings *records);

bool git_empty_tree(const struct git *git, const char **tree, struct error *err);
bool git_commit_of(const struct git *git, const char *ref, const char **commit, struct error *err);
bool git_merge_base(const struct git *git, const char *head, const char *ref, const char **commit,
                    struct error *err);
