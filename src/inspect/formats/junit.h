/* JUnit XML, in the many dialects that tools write. */
#pragma once

#include "inspect/frameworks/results.h"

struct junit_case {
    struct test_result result; /* its id has the names of its suites and class */
    const char *output;
    const char *class; /* its `class` or else its `classname`; NULL if it has neither */
    const char *type;  /* of its failure or error, or NULL */
};

struct junit_report {
    struct junit_case *items;
    size_t count;
    size_t declared_failures; /* its failed cases, and any more that its suites announce */
    bool is_junit;            /* the root is a testsuite, or testsuites */
    const char *error;        /* why it could not be read to its end, or a suite's own failure */
};

struct junit_report junit_parse(const char *bytes, size_t length);
