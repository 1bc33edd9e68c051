/* The base's results, with the map of what each test used. */
#pragma once

#include "common/protocol/affected.h"
#include "front/affected/states.h"
#include "front/gate/gate.h"

/* `origin` says where they came from. */
enum map_origin { MAP_CACHED, MAP_CARRIED, MAP_MADE };
CHOICE(map_origin, "cached", "carried", "made")

struct base_map {
    struct results_reply *facts; /* NULL if the base must be run in the usual way */
    const char *map;             /* NULL if there is none, and then `lack` says why */
    const char *lack;
    enum map_origin origin;
    int carried; /* from base to base, since all tests last ran */
};

/* From the cache; or else from the last base's, by running the tests that changed since; or else by
 * running them all. */
bool obtain_base_map(struct gate *gate, size_t suite, struct base_map *known, struct error *err);
/* `tree` is the one that the changes lead to. */
bool select_tests(struct gate *gate, const struct tree *tree, size_t suite,
                  const struct base_map *known, const struct tree_changes *changes,
                  struct select_reply *reply, struct error *err);
/* The facts of a run, as if it had not had some of its tests. */
struct results_reply *facts_without(const struct results_reply *facts, const struct strings *ids);
