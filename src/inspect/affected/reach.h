/* How far some changes reach in a map. */
#pragma once

#include "inspect/affected/map.h"

struct reach {
    const char *whole; /* why they may reach any test, or NULL */
    struct map owners; /* by key, each a struct reached */
    struct map opened; /* the groups whose list of tests may have changed */
};

struct reached {
    int distance; /* in steps from a change, from 1; 0 if none leads here */
    size_t uses;  /* how many things it does */
    bool imports; /* it is the first to import a file that changed */
};

struct reach reach_of(const struct select_request *request, const struct mapper *mapper,
                      const struct test_map *map);
