/* Assertions for unit tests. Each stops the program at the first failure. */
#pragma once

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>

static inline void check_at(bool holds, const char *file, int line, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(1);
}

static inline void check_text_at(const char *got, const char *wanted, const char *file, int line)
{
    check_at(text_equal(got, wanted), file, line,
             text_format("got '%s', wanted '%s'", got ? got : "NULL", wanted ? wanted : "NULL"));
}

#define CHECK(condition) check_at((condition), __FILE__, __LINE__, #condition)
#define CHECK_TEXT(got, wanted) check_text_at((got), (wanted), __FILE__, __LINE__)
