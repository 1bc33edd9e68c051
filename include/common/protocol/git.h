/* The verbs that ask git about the workspace, or edit the tree as git would. */
#pragma once

#include "common/protocol/message.h"

/* What git needs from the host to see the repository as its user does. */
MESSAGE(git_settings,
    (OPTIONAL, texts, ignored) /* more lines for .gitignore */
    (OPTIONAL, text, index))   /* a file in the git directory, in place of its index */

/* Which of the paths git tracks, or tracks something below. */
MESSAGE(tracked_request, (REQUIRED, texts, paths))
MESSAGE(tracked_reply, (REQUIRED, texts, tracked))

MESSAGE(ignored_request, (REQUIRED, part(git_settings), git) (REQUIRED, texts, paths))
MESSAGE(ignored_reply, (REQUIRED, texts, ignored))

MESSAGE(commit_request,
    (REQUIRED, part(git_settings), git)
    (REQUIRED, text, out)      /* receives a layer in which the tree is committed */
    (REQUIRED, texts, paths)   /* those that may differ from the index */
    (REQUIRED, texts, passing) /* in neither the commit nor git's status */
    (REQUIRED, flag, scan)     /* git looks for more `paths` */
    (OPTIONAL, text, base)     /* a tree that equals this commit keeps it */
    (OPTIONAL, flag, on_base)) /* a new commit goes on `base`, not on HEAD */
MESSAGE(commit_reply,
    (REQUIRED, texts, uncommitted) (REQUIRED, texts, bulky) /* what the scan took, and what not */
    (OPTIONAL, texts, committed)) /* every path that the commit may have */

/* `apply` and `checkout` edit the tree, and the front end keeps their changes as a layer. */
MESSAGE(apply_request, (REQUIRED, text, patch)) /* a file */
MESSAGE(apply_reply,
    (OPTIONAL, texts, repairs)
    (OPTIONAL, text, invalid) (OPTIONAL, text, path)) /* why the patch cannot be used, and where */

MESSAGE(checkout_request,
    (REQUIRED, part(git_settings), git)
    (OPTIONAL, text, commit)    /* HEAD without it */
    (OPTIONAL, text, against)   /* takes the merge base of this and `commit` */
    (OPTIONAL, flag, judged)    /* the working tree is the patched one */
    (OPTIONAL, flag, staged)    /* the change is the index's, not the working tree's */
    (OPTIONAL, flag, to_index)) /* checks out the index in place of the commit */
MESSAGE(checkout_reply,
    (REQUIRED, text, commit) (OPTIONAL, flag, unborn) /* it is only the empty tree */
    (REQUIRED, texts, kept)) /* files that were right as they were, where git left an LFS pointer */

MESSAGE(history_request, (REQUIRED, part(git_settings), git) (OPTIONAL, text, against))
MESSAGE(history_reply,
    (REQUIRED, flag, dirty) (OPTIONAL, text, default_branch)
    (REQUIRED, texts, messages)) /* of the commits since `against`, or else the default branch */
