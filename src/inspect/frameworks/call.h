/* For adapters that run the project's call of their tool as it is written, and add to it. */
#pragma once

#include "inspect/frameworks/framework.h"

/* Of an argument that selects tests. The kernel refuses one of 128 KiB, so past this more tests
 * are run. Engines for regular expressions refuse sooner. */
#define LONGEST_SELECTION (96 * KIB)
#define LONGEST_PATTERN (12 * KIB)

/* Adds the suite of a step that calls the framework. */
struct suite_description *call_add_suite(struct suite_description_list *suites,
                                         const char *framework, const char *tool,
                                         const struct step *step);
/* Adds the suites of a command that detection chose, just as if someone had named it. */
void call_add_found(const char *command, const char *directory, const cJSON *config,
                    struct suite_description_list *suites);
bool call_has_suite(const struct suite_description_list *suites, const char *framework,
                    const char *directory);
/* The directories with one of these files that may hold a suite: no sample, and no vendored copy.
 */
struct strings call_directories(const struct strings *names, const cJSON *config);

/* Appends the call to the plan's command. What is appended next becomes its last arguments. */
void call_plan(struct plan *plan);
/* Whether the file is the tool's own code, in a copy that the project keeps. */
bool call_is_vendored_tool(const char *path, const struct strings *names);

/* A file that the run named in full, from the top of the workspace; NULL if it lies elsewhere. The
 * adapter's script writes the directory that it started in to REPORTS/start. */
const char *call_local_path(const char *start, const struct results *results, const char *path);
/* The word that follows one of the signs in the text, without quotes; or NULL. */
const char *call_word_after(const char *text, const struct strings *signs);
/* The text as an extended or Perl regular expression that matches only itself. */
const char *call_quote_pattern(const char *text);
