/* What the adapters for C and C++ share. CMake and Meson build in BUILD_DIRECTORY, with the same
 * options and flags on every tree. */
#pragma once

#include "inspect/frameworks/framework.h"

#define BUILD_DIRECTORY "build.tmp"
#define SCRIPTS "src/inspect/languages/c/runners/scripts/"

extern const struct framework ctest_framework, meson_framework;

/* build.c */
bool is_c_source(const char *path);
/* Options such as FOO_BUILD_TESTS, but not those for further kinds of test. */
bool turns_tests_on(const char *option);
/* The outermost directories with a file of this name, at or below which one such file has tests. */
struct strings build_projects(const char *name, bool (*has_tests)(const char *text),
                              const cJSON *config);
/* What the ids of a project's tests start with. */
const char *build_id_prefix(const char *directory);
/* Starts the command with scripts/TOOL.sh and the suite's `options`; its own arguments follow. */
bool build_plan(struct plan *plan, const char *tool, const struct strings *more_options,
                struct error *err);
/* A program with "test" anywhere in its name, such as xmltest.cpp, judges the product. */
void pin_test_program(const struct changed_file *file, struct pin *pin);
/* The lines of a failed build's log from the first error on. */
const char *build_error(const char *log);
void build_read_coverage(struct results *results);

/* fetched.c: the sources that FetchContent left in the user's own build directories. */
void fetched_find(struct suite_description *suite);
struct strings fetched_options(const struct suite_description *suite);
/* Whether the change asks for other sources than the copies that the suite uses. */
bool fetched_is_outdated(const struct suite_description *suite, const struct changed_file *file);

/* make.c. Its suite is a plain command, and is added where no other covers the project. */
void make_detect(const cJSON *config, struct suite_description_list *suites);
void make_delete_stale(struct plan *plan);
void make_add_cache(struct plan *plan);
