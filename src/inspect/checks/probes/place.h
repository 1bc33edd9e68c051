/* Finds where the probe of a statement goes. */
#pragma once

#include "inspect/checks/units/probing.h"

/* The template takes the place of the bytes from `start` to `end`, which are its @CODE@. */
struct place {
    const char *template; /* NULL if there is no place */
    uint32_t start, end;
    const char *conditions;
    /* Where only the build can vouch for it: the declaration that the breaker precedes. */
    struct site *declaration;
};

/* For a probe that runs when `witness` does. */
struct place place_before(const struct outline *outline, struct site *witness);
/* For one that runs when the function is called. */
struct place place_at_entry(const struct outline *outline, struct site *function);
