/* Follows a test through a rename, a move or a change of parameters. */
#pragma once

#include "front/gate/gate.h"

/* The results of each test function, which has one for each set of parameters. */
struct families {
    struct map by_name;
};

struct families families_of(const struct outcome *outcome);
/* Whether `later` still runs the function of this base test, and at least as often. */
bool same_function_survives(const struct run_test *test, const struct families *base,
                            const struct families *later);
/* The same, under a name or in a file that the patch moved it to. */
bool renamed_function_survives(const struct gate *gate, const struct trial *trial,
                               const struct run_test *test, const struct families *base,
                               const struct families *later);
/* The base's test that the patch renamed to this one, or NULL. */
const struct run_test *former_test(const struct gate *gate, const struct trial *trial,
                                   const struct run_test *test);
