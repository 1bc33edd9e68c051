/* What a Rust test is, for the checks and for Cargo's adapter alike. */
#pragma once

#include "inspect/languages/language.h"

extern const struct language rust_language;
extern const struct test_style rust_tests;

enum test_mark {
    UNMARKED,
    TEST_BUILD_ONLY, /* #[cfg(test)] */
    TEST_FUNCTION,   /* #[test] */
};

/* What an attribute, outer or inner, says of its item. */
enum test_mark rust_mark_of(const struct syntax *syntax, TSNode attribute);
/* The strongest of the marks in front of an item. */
enum test_mark rust_mark_on(const struct syntax *syntax, TSNode item);
/* It has a test at its top level, or says that it is for test builds alone. */
bool rust_holds_only_tests(const struct outline *outline);
/* Whether the base has this file, whose text is given, in test builds alone. */
bool rust_is_test_module(const char *path, const char *text);
