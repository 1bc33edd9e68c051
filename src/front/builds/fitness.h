/* Which of a run's outputs a later run may start from. */
#pragma once

#include "front/builds/build.h"

struct fitness {
    const struct build_use *use;
    const struct tree_listing *written; /* all that the run changed */
    struct map recent;                  /* see build_recent_sources */
    const struct tree_entry *list;      /* of what the build made, if the run wrote one */
    struct map listed;
    uint64_t end_ns; /* what was written after this is the tests' doing */
};

/* False if none may be kept. `below` has the outputs that the run started with. */
bool fitness_judge(struct fitness *fitness, const struct tree_listing *below);
/* For a file or a directory among the outputs. */
bool is_fit(const struct fitness *fitness, const struct tree_entry *entry);
/* By fnmatch, or as it is written. */
bool fits_a_pattern(const struct strings *patterns, const char *path);
