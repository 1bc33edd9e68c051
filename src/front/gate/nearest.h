/* Guesses, by their files' names, which tests are about a change. */
#pragma once

#include "front/gate/gate.h"

/* The passing tests in files that the patch changes, or that are named after code that it changes.
 * None, unless a run of them alone would take less than half the time of `whole`. */
struct strings nearest_tests(const struct gate *gate, const struct outcome *whole);
