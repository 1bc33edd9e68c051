/* What the adapters for JavaScript's test runners share. A runner is a row of data; its scripts
 * write one log of events, so planning and reading results are the same for all. */
#pragma once

#include "inspect/frameworks/framework.h"

/* Each list of options holds shell patterns, separated by spaces. */
struct runner {
    const char *name;            /* in the suite */
    const char *framework;       /* that the suite belongs to */
    const char *preload;         /* the script for NODE_OPTIONS, or NULL */
    const char *tracing_preload; /* the same, for one that needs it only to be traced */
    const char *valued;  /* its options that take the next word; NULL for a runner we do not know */
    const char *dropped; /* options that would get in the way of ours */
    const char *filters; /* options that could deselect the planted test */
    const char *const *signals;
    bool matches_own_title; /* a pattern is held against a test's title without its suites' */
    /* Adds our options; one in double quotes is left for sh to expand. `names` is a regular
     * expression for the tests to run, or NULL. */
    void (*add_options)(struct plan *plan, const char *names, struct strings *words);
    /* The planted test's imports, as `NAME MODULE` pairs, and its assertions, which must each fail.
     */
    const char *const *planted_bindings, *const *planted_checks;
};

/* runners.c. NULL for a name that is none. */
const struct runner *runner_named(const char *name);
bool option_listed(const char *options, const char *word);

/* script.c */
struct steps javascript_expand(const struct steps *steps);
/* The steps of a command in a package's directory, through all the scripts that it calls. Those
 * that start the tests of other packages are left out, and set `delegates`. */
struct steps package_steps(const char *directory, const char *command, bool *delegates);
/* PATH as npm sets it, for sh to expand in that directory. */
const char *package_search_path(const char *directory);

/* typescript.c: whether this call of tsc writes no JavaScript, going by its configuration. */
bool tsc_only_checks(const struct step *step);

/* detect.c */
void javascript_detect(const cJSON *config, struct suite_description_list *suites);
bool javascript_adopt(const struct step *step, bool last_resort, const cJSON *config,
                      struct suite_description_list *suites);
bool is_script_file(const char *path);

/* planted_test.c. Gives the planted file's path, or NULL if there is no place for one. */
bool plant_test(struct plan *plan, const struct runner *runner, const char **path,
                struct error *err);

/* points.c: the places in a file whose execution decides the state of its lines. */
struct points {
    cJSON *spans;   /* [line, column, end line, end column], from 0, in UTF-16 units */
    size_t *owners; /* by line, from 1: one more than the index of its span, or an OWNER_ */
    size_t lines;
};

#define OWNER_NONE ((size_t)0)
#define OWNER_MODULE ((size_t)-1) /* executed by being loaded */

bool is_measurable(const char *path);
bool points_of(const char *path, struct points *points, struct error *err);

/* A test's id is FILE::SUITE > TEST / SUBTEST, and then [#PROJECT] and [#2] where needed. */
#define ID_FILE_END "::"
#define ID_TITLE_END " > "
#define ID_SUBTEST " / "
#define ID_REPEAT " [#"

#define SCRIPTS "src/inspect/languages/javascript/runners/scripts/"

bool javascript_plan(struct plan *plan, struct error *err);
bool javascript_results(struct results *results, struct error *err);
void javascript_pin(const struct suite_description *suite, const struct change_set *changes,
                    const struct changed_file *file, struct pin *pin);
