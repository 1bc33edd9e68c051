/* Paths and versions that the repository names. They are read in a sandbox, and are not trusted. */
#pragma once

#include "common/protocol/links.h"
#include "front/sandbox/sandbox.h"

/* One job answers them all, and the answers are remembered. */
bool links_ask(struct sandbox *sandbox, struct link_question *questions, size_t count,
               struct error *err);
/* Whether anything lies at this path of the workspace, and so whether a question is worth a job. */
bool workspace_has(const struct sandbox *sandbox, const char *path);
/* Where an operator's path enters the workspace, relative to it; NULL if it never does. Past that
 * point the repository chooses where it leads. */
const char *leads_into_workspace(const struct sandbox *sandbox, const char *path);
/* Whether the workspace, or one of the operator's --ro paths, holds the resolved path. */
bool already_shown(const struct sandbox *sandbox, const char *resolved);
/* Always false. `remedy` holds the paths that --ro would have to name. */
bool refuse_link(const char *source, const char *target, const char *because,
                 const struct strings *remedy, struct error *err);
/* Matches of a pattern below a directory whose own name is taken literally. */
struct strings paths_matching(const char *directory, const char *pattern);

/* Fills `sandbox->links` with what git needs of a worktree's or submodule's directories. */
bool git_links_find(struct sandbox *sandbox, struct error *err);
