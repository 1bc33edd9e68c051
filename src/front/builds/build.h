/* A build layer: what one run's build left, for later runs to start from. */
#pragma once

#include "common/listing.h"
#include "common/protocol/suite_run.h"
#include "front/sandbox/sandbox.h"

struct build {
    struct strings layers; /* lowest first */
    struct strings roots;  /* the directories of outputs in them */
    cJSON *sources;        /* see sources.c; without it, a tool that goes by times starts cold */
    int generation;        /* how many builds have gone into it */
    const char *origin;    /* for the record: "base", "ancestor" or "toolchain" */
};

/* One run's use of a build. */
struct build_use {
    const struct build_outputs *outputs;
    const struct tree_listing *tree;  /* as the project has it */
    const struct tree_listing *shown; /* and with what the run plants and deletes */
    const struct build *start;        /* NULL if the run starts cold */
    cJSON *sources;
};

/* sources.c. Sets `start` to NULL if it is not safe for this tree. Adds the layers that go on the
 * run's own: the outputs, and sources with the times that make a build tool see what changed. */
bool build_prepare(struct sandbox *sandbox, struct build_use *use, struct strings *layers,
                   struct error *err);
/* The sources that were shown with this second or a later one, which a later write may get too. */
struct map build_recent_sources(const struct build_use *use);

/* outputs.c */
/* Whether the directory that a root of outputs lies in is still there. */
bool build_root_fits(const struct tree_listing *tree, const char *root);
/* Fills the empty `layer` with the outputs among a run's `changes`, by hard links. With `merge`, it
 * also takes in the build that the run started from, and so stands alone. */
bool build_keep(const struct build_use *use, const char *changes, const char *layer, bool merge,
                struct build *made, struct error *err);

/* store.c. A build that is found is held against pruning for as long as this process lives. */
const struct build *build_find(const char *key, const char *origin);
/* Another name for a key, such as a commit's. */
void build_alias(const char *name, const char *key);
const struct build *build_find_alias(const char *name, const char *origin);
/* Keeps the outputs among `changes`, which lies in the draft. NULL if there is no room for it. */
const struct build *build_store(const struct build_use *use, const char *draft, const char *changes,
                                const char *key, const char *origin);
#define BUILDS_KIND "builds"
