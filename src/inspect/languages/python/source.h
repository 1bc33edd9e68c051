/* The parts of python_language. */
#pragma once

#include "inspect/languages/language.h"

extern const struct grammar python_grammar;
extern const struct test_style python_tests;
extern const struct resolver python_resolver;
extern const struct recorder python_recorder;
extern const struct placer python_placer;

/* Where the workspace's modules are imported from, for a suite that runs in `directory`. */
struct strings python_roots(const char *directory);
