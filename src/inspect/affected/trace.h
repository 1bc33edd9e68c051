/* Makes the map of a run from what its tracers wrote. */
#pragma once

#include "inspect/frameworks/results.h"

/* NULL unless the run was to be traced, and its trace is whole. */
const char *map_of_run(struct results *results);
