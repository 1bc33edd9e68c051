/* What a Rust test is, for the checks and for Cargo's adapter alike. */
#pragma once

#include "inspect/languages/language.h"

extern const struct language rust_language;

enum test_mark {
    UNMARKED,
    TEST_BUILD_ONLY, /* #[cfg(test)] */
    TEST_FUNCTION,   /* #[test] */
};

/* What an attribute, outer or inner, says of its item. */
enum test_mark rust_mark_of(const struct syntax *syntax, TSNode attribute);
/* The strongest of the marks in front of an item. */
enum test_mark rust_mark_on(const struct syntax *syntax, TSNode item);
