/* What changed between a base that was mapped and this one. */
#pragma once

#include "common/protocol/change.h"
#include "front/subject/subject.h"

struct tree_changes {
    struct changed_path_list paths; /* a directory that came or went has the status "directory" */
    const char *unfollowed;         /* one of them whose effect no map shows, or NULL */
    bool is_partial;                /* there are others */
};

/* A line for each path of the base, in one text. */
const char *base_states(const struct subject *subject);
struct tree_changes changes_between(const char *older_states, const char *states);
struct tree_changes changes_of_patch(const struct subject *subject);
