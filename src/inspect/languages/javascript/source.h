/* The parts that JavaScript and TypeScript share. */
#pragma once

#include "inspect/languages/language.h"

#define SCRIPT_EXTENSIONS ".js .mjs .cjs .jsx .ts .mts .cts .tsx"

extern const struct grammar script_grammar;
extern const struct test_style script_tests;
extern const struct resolver script_resolver;
extern const struct recorder script_recorder;
extern const struct placer script_placer;

/* The literal that a call to require or import names, or NULL. */
struct site *required_by(const struct outline *outline, struct site *call);
