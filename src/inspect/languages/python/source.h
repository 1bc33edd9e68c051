/* The parts of python_language. */
#pragma once

#include "inspect/languages/language.h"

extern const struct grammar python_grammar;
