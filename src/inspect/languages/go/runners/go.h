/* `go test`. A suite is a module, and a test's id is its package's directory, "::" and its name. */
#pragma once

#include "inspect/frameworks/framework.h"

#define GO_EVENTS "events.jsonl"
#define GO_PROFILE "cover.out"
#define GO_PROFILES_BY_TEST "cover-by-test.out"

/* The _test.go files of the module in `directory`. */
struct strings go_test_files(const char *directory);
/* The workspace's path for a package, or for a file as a profile names it. */
const char *go_local_path(const struct suite_description *suite, const char *import_path);
/* The reverse, for a package. */
const char *go_import_path(const struct suite_description *suite, const char *directory);

/* trace.c. Ends the command with the packages, of which the plan may leave some out. */
bool go_add_packages(struct plan *plan, const struct strings *packages, struct error *err);
extern const struct mapper go_mapper;

bool go_plan(struct plan *plan, struct error *err);
bool go_read_results(struct results *results, struct error *err);
void go_read_coverage(struct results *results);
