/* What the adapters for pytest, unittest and Django share. */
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
/* All that a run takes from a file that other tools use too. NULL if it cannot be read. */
const char *python_settings_in(const char *path);
/* Returns false if the file is none that pytest reads. */
bool pytest_pin_settings(const struct changed_file *file, struct pin *pin);

/* detect.c */
void python_detect(const char *framework, struct suite_description_list *suites);
bool python_recognise(const char *framework, const struct strings *words,
                      struct suite_description_list *suites);
bool python_recognise_django(const struct strings *words, struct suite_description_list *suites);

/* django.c */
/* The project's one script that runs all its tests, or else each manage.py further down. */
struct strings django_scripts(const char *project);
/* The directory that the script is started in, and Python's arguments there. */
const char *django_home(const char *script, const char *project);
struct strings django_call(const char *script, const char *home);
/* Whether these arguments make Python run Django's tests. `call` gets them in their plain form. */
bool django_recognise(const struct strings *words, struct strings *call);
/* For a project that has a script. Naming pytest among its dependencies is not enough. */
bool django_uses_pytest(const char *project, const struct strings *tests);
/* The script's settings module, unless the project gives pytest one. May be NULL. */
const char *django_default_settings(const char *project, const char *script);
/* Whether the change names another TEST_RUNNER. */
bool django_chooses_runner(const struct changed_file *file);
bool django_is_runner(const struct suite_description *suite, const struct changed_file *file);

/* extensions.c */
/* From each project whose extension modules a suite in `directory` needs, to what builds them. */
cJSON *python_builds(const char *directory);
/* Deletes what an earlier build left, and tells the launcher what to build. */
void python_plan_builds(struct plan *plan, cJSON *settings);

/* doctests.c */
void python_pin_doctests(const struct changed_file *file, struct pin *pin);

/* Python prefers bytecode, and an extension module, to the source that they claim to come from. */
void python_delete_compiled(struct plan *plan);
/* Whether the module has a loader that changes how source is compiled. */
bool python_compiles_itself(const char *text);
bool python_plan(struct plan *plan, struct error *err);
bool python_read_results(struct results *results, struct error *err);
void python_pin(const struct suite_description *suite, const struct change_set *changes,
                const struct changed_file *file, struct pin *pin);

#define PYTHON_JOURNAL "events.jsonl"
/* Files that the runner shares with other tools. */
#define PYTHON_SHARED_SETTINGS "pyproject.toml setup.cfg tox.ini"
