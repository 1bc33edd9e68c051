/* What a client sends of its workspace. It runs nothing, and so needs no sandbox. */
#pragma once

#include "front/service/parcels.h"

struct snapshot {
    const char *workspace; /* resolved */
    const char *tree;      /* its name among the parcels */
    struct tree_listing listing;
    struct parcels parcels;
};

/* The first two members are the caller's to set. */
bool snapshot_list(struct snapshot *snapshot, struct error *err);
/* Makes installed files that name the workspace name `copy` instead. */
void snapshot_relocate(struct snapshot *snapshot, const char *copy);
/* Adds a .git as a plain directory with the history alone, wherever its parts lie. */
bool snapshot_add_history(struct snapshot *snapshot, const struct tree_entry *dot_git,
                          struct error *err);
void snapshot_withhold(struct snapshot *snapshot, const char *absolute_path);
