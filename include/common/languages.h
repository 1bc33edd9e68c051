/* The facts of policy/languages.txt, whose head says what each kind of row means. */
#pragma once

#include "common/text.h"

/* At the top of the workspace: dependencies that have no usual place in a project. */
#define DEPENDENCY_STORE ".testcell-deps"
/* At the top of the tree that an install runs in: our scripts, and what they read and report. */
#define INSTALL_SUPPORT ".testcell-install"

/* The words of each row of a kind. An empty row ends them. */
const struct strings *language_facts(const char *kind);
#define facts_each(row, kind)                                                                      \
    for (const struct strings *row = language_facts(kind); row->count; row++)
/* The words of all of them. */
struct strings facts_words(const char *kind);
/* Whether one of them is a pattern that matches the name. */
bool facts_match(const char *kind, const char *name);
/* Whether the path's last name matches one of the patterns, which | divides. */
bool fact_matches(const char *patterns, const char *path);
/* By its name alone: a manifest, a lockfile, or a package manager's settings. */
bool is_manifest(const char *path);
