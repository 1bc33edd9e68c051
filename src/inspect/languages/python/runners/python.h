/* What the adapters for pytest and unittest share. */
#pragma once

#include "inspect/frameworks/framework.h"
#include "inspect/languages/python/source.h"

/* The directories with a manifest or with pytest's settings, the top first. */
struct strings python_projects(void);
/* The innermost of them that holds the path, which is relative. */
const char *python_project_of(const char *path);
struct strings python_test_files(const char *directory, const struct strings *ignored);
/* The directories of examples and vendored code below `directory` that have tests of their own. */
struct strings python_foreign_tests(const char *directory);
/* Whether the workspace has a top-level package or module of this name. */
bool python_has_module(const char *name);

/* settings.c */
/* The table that configures pytest in a directory, or NULL. */
const cJSON *pytest_settings_of(const char *directory);
/* The words of one key's value. */
struct strings pytest_setting(const cJSON *settings, const char *key);
/* Returns false if the file is none that pytest reads. */
bool pytest_pin_settings(const struct changed_file *file, struct pin *pin);

/* detect.c */
void python_detect(const char *framework, struct suite_description_list *suites);
bool python_recognise(const char *framework, const struct strings *words,
                      struct suite_description_list *suites);

/* doctests.c */
void python_pin_doctests(const struct changed_file *file, struct pin *pin);

/* Python prefers bytecode, and an extension module, to the source that they claim to come from. */
void python_delete_compiled(struct plan *plan);
bool python_plan(struct plan *plan, struct error *err);
bool python_read_results(struct results *results, struct error *err);
void python_pin(const struct suite_description *suite, const struct change_set *changes,
                const struct changed_file *file, struct pin *pin);

#define PYTHON_JOURNAL "events.jsonl"
