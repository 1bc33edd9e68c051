/* The adapter for `cargo test`. A test's id is the root file of its crate, then its own path:
 * src/lib.rs::tests::adds. A doctest's is its file, its item and its place among that item's:
 * src/lib.rs::add (doctest 2). */
#pragma once

#include "inspect/frameworks/framework.h"

#define ID_FILE_END "::"
#define ID_DOCTEST "(doctest "

/* Takes the tree's own outputs out of the run, and says what a later run may start from. */
void cargo_describe_outputs(struct plan *plan);
bool cargo_results(struct results *results, struct error *err);
/* Reads rustdoc's results among the lines that Cargo printed. `packages` gives the directory of
 * each crate by its name. Returns whether any failed. */
bool read_doctests(struct results *results, const struct strings *lines,
                   const struct map *packages);
/* By a test's name, the explanation of its failure in libtest's output. `outputs`, if given, gets
 * what it printed before that. */
struct map failure_messages(const struct strings *lines, struct map *outputs);
/* The time in a line that starts with `test result:`, and 0 for any other. */
double summary_ms(const char *line);

void cargo_pin(const struct suite_description *suite, const struct change_set *changes,
               const struct changed_file *file, struct pin *pin);
/* The patched source with the base's tests in place of its own; NULL if it cannot be parsed. */
const char *with_base_tests(const struct changed_file *file);
/* The lines inside the text's code fences, without their indentation and comment marks. */
const char *fenced_code(const char *text);
