/* What Maven and Gradle share. A test's id is `MODULE::package.Class#method`, where the module is
 * left out for the top one. */
#pragma once

#include "inspect/frameworks/call.h"

#define JAVA_SCRIPTS "src/inspect/languages/java/runners/scripts/"

extern const struct framework maven_framework, gradle_framework;

/* Adds a suite for each outermost directory that has one of the build files, and tests. */
void java_detect(const struct strings *build_files, const char *command, const cJSON *config,
                 struct suite_description_list *suites);
/* The suite of a step whose program is `tool` or its wrapper. A wrapper would download the tool, so
 * the installed one takes its place. */
void java_add_suite(struct suite_description_list *suites, const char *framework, const char *tool,
                    const struct step *step);
/* Whether one of the suite's build files holds one of the words. */
bool java_build_mentions(const struct plan *plan, const struct strings *build_files,
                         const struct strings *words);
/* Whether they name a checker of style, which might refuse the planted test's source. */
bool java_build_checks_style(const struct plan *plan, const struct strings *build_files);
/* Plants a test beside those of each module. */
bool java_plant_tests(struct plan *plan, struct error *err);
/* Matches the names of their classes and files. */
const char *java_planted_pattern(const struct plan *plan);
/* Patterns for the tests of `only` and `files`, with commas between; "" for all. The separator
 * joins a class and a method; with NULL, whole classes are chosen. */
const char *java_selection(const struct plan *plan, const char *separator);
/* Gives a test its file and its name, from its id. */
void java_place(const struct results *results, struct test_result *test);
/* The tool is told to go on after failed tests, and so exits with 0. */
void java_settle_status(struct results *results);
/* The lines, with paths as the project has them. */
const char *java_local_text(struct results *results, const struct strings *lines, size_t most);
