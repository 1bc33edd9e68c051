/* How a file is made to record its calls. */
#pragma once

#include "inspect/checks/deep/revision.h"

/* A function that can be named from outside its module: at the top level, or in a class there. */
struct callable {
    const char *name; /* as in Cart.total */
    TSNode node;
};

struct callables {
    struct callable *items;
    size_t count;
};

struct callables callables_of(const struct syntax *syntax);

/* The patched file's text, made to record the calls of these functions. */
typedef const char *instrumenter(const struct revision *revision, const struct callables *callables,
                                 const char *support);
instrumenter instrument_python, instrument_javascript;

#define DEEP_SCRIPTS "src/inspect/checks/deep/scripts/"
